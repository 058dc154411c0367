"""An example's note is shown only where it holds. Each function here restates one note."""

import numpy as np
import pytest
from scipy.special import expit

import calib_core as cc
from calib_core.app.views import examples
from calib_core.app.views.panel import Panel
from tests.app.views.claims.oracle import exported, readouts

ETA = np.linspace(0.05, 0.95, 10)


def traces(scene, chart):
    return {trace["name"]: trace["y"] for trace in scene.charts[chart].traces}


def _guaranteed(view, scene):
    return (readouts(scene)["slope A"], readouts(scene)["slope psi"]) == ("3", "2")


def _steeper(view, scene):
    return [readouts(scene)[f"slope {at}"] for at in range(4)] == ["1", "3", "3", "3"]


def _worst(view, scene):
    lines = traces(scene, "guarantees")
    return lines["ψ** of exponential"] == pytest.approx(lines["variance envelope"], abs=2e-3)


def _mostly_nothing(view, scene):
    hinge, *others = (float(readouts(scene)[f"bound {at}"]) for at in range(4))
    return (view.mailing.draw(2000, 0)[1] == 0).mean() > 0.5 and min(others) > 5 * hinge


def _rough(view, scene):
    (dots,) = (trace for trace in scene.charts["guarantees"].traces if trace["name"].startswith("simulated"))
    # Near the boundary the logistic's gap is ε²/(2m), and m is the mean size of the noise.
    return dots["y"][0] > 3 * dots["x"][0] ** 2 / (2 * view.sigma * np.sqrt(2 / np.pi))


def _never_opens(view, scene):
    return not traces(scene, "gap")["H(η) = C⁻ − C*"].any()


def _kink(view, scene):
    return (view.calibration.minimizer([0.499, 0.501]) == 0).all() == (view.chosen.params["k"] != 1)


def _the_hinges_v(view, scene):
    cal = view.calibration
    return np.isinf(cal.minimizer(ETA)).all() and cal.gap(ETA) == pytest.approx(np.abs(2 * ETA - 1))


def _bend(view, scene):
    return bool(traces(scene, "psi")["removed by the hull"].size) == (1 < view.chosen.params["c"] < 2)


def _cubic(view, scene):
    return view.calibration.psi(ETA) == pytest.approx(4 * ETA**3 / 27)


def _look_alikes(view, scene):
    return [row[2][:2] for row in scene.table.rows] == ["no", "ye"] and not view.calibration.gap(ETA).any()


def _lopsided(view, scene):
    return scene.tone == "good" and abs(np.diff(view.calibration.gap([0.2, 0.8]))[0]) > 0.01


def _a_third(view, scene):
    return view.moved({"gamma": 1 / 3}).calibration.verdict.calibrated


def _moved_threshold(view, scene):
    turn = (0.5 - view.flip_neg) / (1 - view.flip_pos - view.flip_neg)
    below, above = view.calibration.minimizer([turn - 1e-3, turn + 1e-3])
    return below < 0 < above and (scene.tone == "good") == (view.flip_pos == view.flip_neg)


def _no_floor(view, scene):
    return scene.tone == "good" and view.calibration.psi(ETA) == pytest.approx(view.bound * ETA)


def reports(view, curve):
    """Whether the chosen loss's reliability curve is this function of η, away from η = ½."""
    eta, reported = exported(view, "reliability", view.chosen.short_name)
    away = np.abs(eta - 0.5) > 1e-9
    return reported[away] == pytest.approx(curve(eta[away]), abs=1e-6)


def _step(view, scene):
    return reports(view, lambda eta: expit(np.sign(eta - 0.5)))


def _brier(view, scene):
    return reports(view, lambda eta: eta) and cc.convexity(view.chosen) == "no"


def _smoothed(view, scene):
    s = view.chosen.params["s"]
    return reports(view, lambda eta: (1 - s) * eta + s / 2)


def _class_weight(view, scene):
    w = view.chosen.params["w"]
    return reports(view, lambda eta: w * eta / (w * eta + 1 - eta))


def _big_givers(view, scene):
    return float(readouts(scene)["regret ignoring costs"]) > 10 * float(readouts(scene)["regret linear"])


def _keeps_falling(view, scene):
    return (np.diff(traces(scene, "rounds")["boosting"]) < 0).all()


def _more_data(view, scene):
    return all((np.diff(traces(scene, chart)[loss]) < 0).all() for chart in scene.charts for loss in view.losses)


EXAMPLES = (*examples.GALLERY, *examples.PROBABILITIES, *examples.COSTS, *examples.TRAINING)
NOTES = (
    *(_never_opens, _kink, _the_hinges_v, _bend, _cubic, _look_alikes, _lopsided, _a_third),
    *(_moved_threshold, _no_floor),
    *(_step, _brier, _smoothed, _class_weight),
    *(_guaranteed, _steeper, _worst, _mostly_nothing, _rough),
    *(_big_givers, _keeps_falling, _more_data),
)


@pytest.mark.parametrize(
    ("example", "holds"), list(zip(EXAMPLES, NOTES, strict=True)), ids=[example.title for example in EXAMPLES]
)
def test_a_note_is_shown_only_where_it_holds(example, holds):
    moved = (example.view.moved({each.key: stop}) for each in example.view.sliders() for stop in each.stops[::10])
    assert example.matches(example.view)
    for view in filter(example.matches, (example.view, *moved)):
        assert holds(view, Panel(view).scene())
