from calib_core.figures import assets


def test_the_core_of_plotly_keeps_scatter_plots_and_the_licences():
    whole = assets.plotly_script()
    core = assets.plotly_core(whole)
    assert len(core) < len(whole) / 3
    assert (core[:200], core[core.index(b"\n/*!") :]) == (whole[:200], whole[whole.index(b"\n/*!") :])
    for kind, kept in [(b'name:"scatter"', True), (b'name:"sankey"', False)]:
        assert (kind in whole, kind in core) == (True, kept)


def test_a_bundle_of_another_shape_is_kept_whole():
    for bundle in (b"window.Plotly = {};", b"var p=core();p.register([bar()]);m.exports=p});return entry();"):
        assert assets.plotly_core(bundle) == bundle
