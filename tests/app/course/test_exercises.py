import numpy as np
import pytest

from calib_core import CostModel, InputError, calibrate, cost_bound, noise
from calib_core.app.course.exercise_book import MAX_TERMS, Exercise
from calib_core.app.views.exercises import Exercises
from calib_core.app.views.explorer import Explorer
from calib_core.app.views.formula_check import FormulaCheck
from calib_core.app.views.lessons import Lessons
from calib_core.app.views.panel import Panel

EXERCISES = Exercises().by_id
TYPED = [key for key, exercise in EXERCISES.items() if not exercise.is_proof]


def curves(view):
    (chart,) = Panel(view).scene().charts.values()
    return {trace["name"]: (trace["x"], trace["y"]) for trace in chart.traces}


@pytest.mark.parametrize("key", TYPED)
def test_the_model_answer_is_right_and_its_double_is_not(key):
    answer = EXERCISES[key].answer
    assert Panel(Exercises(exercise=key, answer=answer)).scene().tone == "good"
    assert Exercises(exercise=key, answer=f"2*({answer})").marked.outcome in ("factor", "wrong")


@pytest.mark.parametrize("answer", ["1/0", "log(-1)", "-1e308", "0"])
@pytest.mark.parametrize("key", TYPED)
def test_a_wild_answer_leaves_the_axes_finite(key, answer):
    scene = Panel(Exercises(exercise=key, answer=answer)).scene()
    assert scene.tone in ("bad", "doubt")
    assert np.isfinite(scene.charts["answer"].y.span).all()


def test_the_partial_sums_rise_to_the_engines_psi():
    eps, first = curves(Exercises(exercise="logistic-series", terms=1))["true partial sum"]
    _, last = curves(Exercises(exercise="logistic-series", terms=MAX_TERMS))["true partial sum"]
    psi = calibrate("logistic").psi(eps)
    assert first == pytest.approx(eps**2 / 2)
    assert last[eps < 0.7] == pytest.approx(psi[eps < 0.7], abs=1e-10)
    assert (last <= psi + 1e-12).all()


@pytest.mark.parametrize(
    ("answer", "outcome"),
    [
        ("ψ(ε) ≥ ε²/2", "right"),
        ("eps^2/2 + eps^4/12", "right"),
        ("eps^2/3", "weaker"),
        ("0.51*eps^2", "wrong"),
        ("0.50001eps^2", "wrong"),
        ("eps^2/2 + 1e-10", "wrong"),
    ],
)
def test_a_bound_must_hold_and_be_strong_enough(answer, outcome):
    assert Exercises(exercise="logistic-bound", answer=answer).marked.outcome == outcome


@pytest.mark.parametrize(
    ("answer", "label", "right", "weak", "invalid"),
    [
        ("min(eta, 1 - eta)", "C*(η) ≥", "2*min(eta, 1 - eta)", "0", "100"),
        ("1", "C*(η) ≤", "2*sqrt(eta*(1 - eta))", "100", "min(eta, 1 - eta)"),
    ],
)
def test_a_bound_lies_on_the_side_of_its_model_answer(answer, label, right, weak, invalid):
    exercise = Exercise("", "Bound it.", "optimal_risk", "", loss="squared", answer=answer, bound=True).completed()
    assert exercise.label == label
    assert exercise.mark(f"{label} {answer}").outcome == "right"
    with pytest.raises(InputError, match="Only a bound from"):
        exercise.mark(f"{label.translate(str.maketrans('≤≥', '≥≤'))} {answer}")
    assert [exercise.mark(text).outcome for text in (answer, right, "4*eta*(1 - eta)")] == ["right"] * 3
    assert "A stronger one is asked for" in exercise.mark(weak).message
    assert (exercise.mark(invalid).outcome, exercise.mark(invalid).is_bound) == ("wrong", False)


def test_coefficients_are_compared_at_whole_numbers():
    assert Exercises(exercise="logistic-series", answer="c_k = 1/(2k-1) - 1/(2k)").marked.outcome == "right"
    assert "k = 2 " in Exercises(exercise="logistic-series", answer="1/(2k)").marked.message


def test_the_two_point_answer_may_use_numbers_and_cases():
    answer = "η₁(h) = 0 if h < 3, (h - 3)/2 if h < 7, h - 5 otherwise"
    assert Exercises(exercise="two-point", answer=answer).marked.outcome == "right"


def test_a_link_keeps_an_unreadable_answer():
    view, notes = Exercises.from_link({"answer": "2*min(eta,", "hints": "2"})
    assert (view.answer, view.hints, notes) == ("2*min(eta,", 2, [])
    assert isinstance(view.marked, InputError)


def test_the_true_curve_waits_for_an_answer_or_the_solution():
    for waiting in (Exercises(), Exercises(answer="2*min(eta,", hints=2)):
        assert "true C*" not in curves(waiting)
    assert "true C*" in curves(Exercises(answer="eta")).keys() & curves(Exercises(solution=True))


def test_every_lesson_has_an_exercise():
    assert {each.lesson for each in EXERCISES.values()} - {""} == {lesson.id for lesson in Lessons().steps}


@pytest.mark.parametrize("loss", ["squared", "logistic", "truncated hinge"])
def test_the_bound_under_noise_is_that_of_the_cost_pages(loss):
    target = Exercise("", "Find it.", "noisy_psi", "", loss=loss, sigma=2.0).target
    model, eps = CostModel(np.linspace(3, 7, 801), noise("two_point", 2.0), 5), np.linspace(0.1, 1.9, 10)
    assert target(eps) == pytest.approx(cost_bound(loss, model).psi(eps), abs=2e-3)


def test_the_hull_matters_in_its_exercise():
    eps = np.linspace(0, 1, 21)
    assert EXERCISES["capped-exponential"].calibration.nu(eps) == pytest.approx(
        np.minimum(1.25 * eps, (3 + 5 * eps) / 8)
    )


def test_the_explorers_check_uses_the_loss_as_it_is_shown():
    def tone(**state):
        return Panel(FormulaCheck.of(Explorer(gamma=0.3, check_quantity="gap", claim="2|η - γ|", **state))).scene().tone

    assert (tone(weighted=True), tone(weighted=False)) == ("good", "bad")


@pytest.mark.parametrize("key", [key for key in TYPED if not EXERCISES[key].bound])
def test_a_mere_bound_is_a_wrong_answer_to_an_exact_exercise(key):
    for change in ("+ 0.1", "- 0.1"):
        scene = Panel(Exercises(exercise=key, answer=f"{EXERCISES[key].answer} {change}")).scene()
        assert (scene.tone, scene.headline.startswith("Wrong"), "valid" in scene.headline) == ("bad", True, False)
