"""Grids, figures computed ahead, a site's pages and links, and the folder that it is written to."""

import json
import math
import re
import shutil
import subprocess
from base64 import b64decode
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import calib_core as cc
from calib_core.app.course import folder
from calib_core.app.views.bound import Bound
from calib_core.app.views.decks import Decks
from calib_core.app.views.exercises import Exercises
from calib_core.app.views.explorer import Explorer
from calib_core.app.views.lessons import Lessons
from calib_core.app.views.panel import Panel
from calib_core.app.views.probabilities import Probabilities
from calib_core.app.views.training import Training
from calib_core.cli import main
from calib_core.export import offline
from calib_core.export.offline import offline_file
from calib_core.export.site import building, output
from calib_core.export.site.figures import computed
from calib_core.export.site.grids import Allowance, coarse_sliders
from calib_core.export.site.layout import Layout
from calib_core.export.site.links import Links
from tests.export.published import Frames, variants_in, write_course

OLD = {"index.html": b"old", "lessons/a.html": b"a", "figures/1.js": b"1"}
NEW = {"index.html": b"new", "decks/b.html": b"b", "figures/2.js": b"2"}


def contents(site):
    files = (path for path in site.rglob("*") if path.is_file() and path.name != output.LIST)
    return {path.relative_to(site).as_posix(): path.read_bytes() for path in files}


@given(st.floats(0, 1), st.floats(0.01, 9), st.integers(40, 3000), st.integers(7, 400))
def test_a_grid_holds_the_present_values_and_keeps_to_its_allowance(eta, p, scenes, curves):
    sliders = Explorer(loss="focal", eta=eta, params=(("p", p),), bounded=True).sliders()
    coarse = coarse_sliders(sliders, Allowance(scenes, curves, 0))
    assert [(each.key, each.value) for each in coarse] == [(each.key, each.value) for each in sliders[: len(coarse)]]
    assert all(each.value in each.stops and len(each.stops) >= 5 for each in coarse)
    assert math.prod(len(each.stops) for each in coarse) <= scenes
    assert math.prod(len(each.stops) for each in coarse if not each.is_light) <= curves


def test_every_frame_has_its_own_numbers_and_caption():
    frames = Frames(computed(Panel(Explorer(loss="focal"), ("gap",)).plain(), Allowance(300, 60, 10**7)).frames)
    for eta, gamma, p in zip(*(frames.stops[key][1::2] for key in ("eta", "gamma", "p.p")), strict=False):
        frame = frames.at(eta=eta, gamma=gamma, p=p)
        assert frame["gap"] == f"{cc.calibrate(cc.Loss.parse('focal', {'p': p}), gamma).gap(eta):.4g}"
        assert frame["subject"] == f"loss: focal, p = {p:g}"


def test_a_value_that_gives_no_loss_is_passed_over():
    frames = Frames(computed(Panel(Explorer(loss="exp(-a)/k"), ("gap",), ("p.k",)), Allowance(5, 5, 10**7)).frames)
    assert frames.header["refused"] == [frames.stops["p.k"].index(0)]


def test_frames_that_are_too_large_get_fewer_stops():
    panel = Panel(Explorer(loss="logistic"), ("risk",), ("eta",))
    full = computed(panel, Allowance(200, 200, 10**7))
    assert len(computed(panel, Allowance(200, 200, len(full.frames) // 3)).frames) <= len(full.frames) // 3


@pytest.mark.parametrize(
    "view",
    [
        Bound(),
        Training(n=50),
        Training(n=50, tab="boosting"),
        Lessons(lesson="gap"),
        Exercises(),
        Decks(deck="time-to-spare"),
        Probabilities(tab="correction"),
    ],
)
def test_any_page_as_one_file(view, monkeypatch):
    monkeypatch.setattr(offline, "_MOST_SCENES", 200)
    html = offline_file(view).decode()
    markup = re.sub(r"<script>.*?</script>", "", html, flags=re.DOTALL)
    assert not re.search(r' (src|href)="(?!data:|\?)|url\((?!data:)', markup)
    for variant in variants_in(html):
        sliders, frames = json.loads(variant["picture"])["sliders"], Frames(b64decode(variant["frames"]))
        assert {slider["key"] for slider in sliders} == set(frames.stops) and None not in frames.header["rows"]


@pytest.mark.parametrize(
    ("link", "path"),
    [
        ("/", "explorer.html"),
        ("http://localhost:8501/costs", "costs.html"),
        ("/reference#credits", "reference.html#credits"),
        ("/lessons?lesson=gap&s.gap.eta=0.7&s.risk.eta=0.1", "lessons/gap.html?s.gap.eta=0.7"),
        ("lessons?lecture=1&slide=2", "lessons/risk.html"),
        ("/exercises?exercise=two-point&hints=1", "exercises/two-point.html?hints=1"),
        ("/decks?deck=time-to-spare&lecture=1&slide=2", "decks/time-to-spare.html?slide=2"),
        ("/decks", "decks/lecture.html?lecture=0"),
        ("/training?n=50", "index.html#python"),
    ],
)
def test_where_a_link_leads(link, path):
    assert Links().path(link) == path


def test_no_page_of_the_built_in_site_has_a_dead_link():
    layout = Layout()
    documents = layout.documents()
    assert {"lessons/gap.html", "decks/lecture.html", "exercises/theorem-2.html", "sheet.html"} <= set(documents)
    for path, document in documents.items():
        for target in re.findall(r'href="([^"?#]+)', layout.header(path) + document.body):
            assert (Path("/") / path).parent.joinpath(target).resolve().as_posix()[1:] in documents, (path, target)


def test_a_new_build_replaces_its_own_files_and_no_others(tmp_path):
    output.write_site(site := tmp_path / "new" / "site", OLD)
    (site / "CNAME").write_bytes(b"mine")
    output.write_site(site, NEW)
    assert contents(site) == NEW | {"CNAME": b"mine"} and not (site / "lessons").exists()
    with pytest.raises(cc.InputError, match="CNAME was not made by calib publish"):
        output.write_site(site, {"CNAME": b"theirs"})


@pytest.mark.parametrize("failure", [OSError(28, "No space left on device"), KeyboardInterrupt()])
@pytest.mark.parametrize("written", range(len(NEW)))
def test_a_write_that_fails_leaves_the_earlier_site(tmp_path, monkeypatch, failure, written):
    output.write_site(tmp_path, OLD)
    allowed, write = iter(range(written)), Path.write_bytes

    def failing(path, data):
        if next(allowed, None) is None:
            raise failure
        write(path, data)

    monkeypatch.setattr(Path, "write_bytes", failing)
    with pytest.raises((cc.InputError, KeyboardInterrupt)):
        output.write_site(tmp_path, NEW)
    assert contents(tmp_path) == OLD


@pytest.mark.parametrize("name", OLD)
def test_an_edited_file_stops_the_next_build(tmp_path, name):
    output.write_site(tmp_path, OLD)
    (tmp_path / name).write_bytes(b"mine")
    with pytest.raises(cc.InputError, match=f"were edited .*: {name}"):
        output.write_site(tmp_path, NEW)
    assert contents(tmp_path) == OLD | {name: b"mine"}
    (tmp_path / name).unlink()
    assert output.write_site(tmp_path, NEW) is None and contents(tmp_path) == NEW


def test_a_site_of_format_1_is_copied_before_it_is_replaced(tmp_path):
    output.write_site(site := tmp_path / "site", OLD)
    (site / output.LIST).write_text(json.dumps({"files": [*OLD]}))
    (site / "index.html").write_bytes(b"mine")
    copy = output.write_site(site, NEW)
    assert (copy.parent, contents(site), contents(copy)["index.html"]) == (tmp_path, NEW, b"mine")
    assert output.write_site(site, OLD) is None


def test_a_folder_with_only_a_repository_is_empty_and_takes_one_run_at_a_time(tmp_path, capsys):
    (tmp_path / ".git").mkdir()
    (tmp_path / ".DS_Store").touch()
    with output.locked(tmp_path):
        assert main(["publish", str(tmp_path)]) == 2 and "Another calib publish" in capsys.readouterr().err
        output.write_site(tmp_path, OLD)
    assert contents(tmp_path) == OLD | {".DS_Store": b""}


def test_a_new_course_keeps_its_drafts_out_of_git_and_its_check_remarks_on_a_missing_loss(tmp_path, capsys):
    assert main(["course", "new", str(tmp_path)]) == 0
    subprocess.run(["git", "init", "-q"], cwd=tmp_path, check=True)
    asked = ["git", "check-ignore", "_drafts/a.md", "lessons/_old.md", "lessons/1-a.md", "docs/.nojekyll"]
    assert subprocess.check_output(asked, cwd=tmp_path, text=True).split() == asked[2:4]
    shutil.rmtree(tmp_path / "lessons")
    shutil.rmtree(tmp_path / "decks")
    (tmp_path / "course.toml").write_text("")
    (tmp_path / "exercises.toml").write_text("\n[mine]\nquantity = 'gap'\nsolution = 'So.'")
    assert main(["course", "check", str(tmp_path)]) == 0
    assert "exercises.toml, line 2: mine names no loss" in capsys.readouterr().out


def test_a_tampered_list_removes_nothing_outside_the_site(tmp_path):
    output.write_site(site := tmp_path / "site", OLD)
    (tmp_path / "thesis.tex").write_text("mine")
    (site / output.LIST).write_text(json.dumps({"files": [*OLD, "../thesis.tex", str(tmp_path / "thesis.tex")]}))
    output.write_site(site, NEW)
    assert (tmp_path / "thesis.tex").exists()


def test_a_folder_that_it_did_not_make_is_refused(tmp_path, capsys):
    (tmp_path / "index.html").write_text("mine")
    for target in (tmp_path, tmp_path / "index.html"):
        assert main(["publish", str(target)]) == 2
    assert "did not make" in capsys.readouterr().err and contents(tmp_path) == {"index.html": b"mine"}


def test_a_mistake_or_an_interruption_leaves_the_earlier_site(tmp_path, monkeypatch, capsys):
    source, site = write_course(tmp_path / "course"), tmp_path / "site"
    output.write_site(site, OLD)

    def interrupted(*_):
        raise KeyboardInterrupt

    monkeypatch.setenv("CALIB_WORKERS", "0")
    monkeypatch.setattr(building, "computed", interrupted)
    assert main(["--course", str(source), "publish", str(site), "--no-python"]) == 130
    (source / "decks/talk.toml").write_text("title = ")
    assert main(["publish", str(site), "--course", str(source)]) == 2
    assert "decks/talk.toml, line 1" in capsys.readouterr().err
    assert contents(site) == OLD and folder.current() == folder.BUILT_IN
