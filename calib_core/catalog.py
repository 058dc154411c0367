"""The named losses, as one table. They go through the same engine as typed ones."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import NamedTuple

from calib_core.formula.reading.spelling import is_real_function


class ParameterRange(NamedTuple):
    """A default and a slider. Any value of at least `least` is valid, also past the slider's ends."""

    default: float
    low: float
    high: float
    step: float
    least: float
    meaning: str


@dataclass(frozen=True)
class Entry:
    """One named loss: a row of `CATALOG`.

    Attributes
    ----------
    name : str
    formula : str
        The loss, as it could be typed.
    use : str
        What it is and where it is used, for a reader.
    aliases : tuple of str
        Other names that find it.
    parameters : mapping of str to ParameterRange
        Each parameter's default, slider and least value.
    closed_forms : mapping of str to str
        Formulas in `eta` or `epsilon`, by the name of a method of `Calibration`. They hold at threshold ½, and "nu" is
        given only where it is not ψ.
    proof : str
        Why a loss that is not convex is calibrated at ½. Theorem 3 settles the convex ones.
    zhang : (float, float) or None
        The known (s, c) of Zhang's condition |η − ½|^s ≤ c^s·H(η).

    Examples
    --------
    >>> import calib_core as cc
    >>> cc.Loss.parse("SVM").entry.name
    'hinge'
    """

    name: str
    formula: str
    use: str
    aliases: tuple[str, ...] = ()
    parameters: Mapping[str, ParameterRange] = field(default_factory=dict)
    closed_forms: Mapping[str, str] = field(default_factory=dict)
    proof: str = ""
    zhang: tuple[float, float] | None = None


_TINY = 1e-100
_LEAST = "min(eta, 1 - eta)"
_SIGN = "sign(2*eta - 1)"
_LOG_ODDS = "log(eta/(1 - eta))"
_SQUARED = {"optimal_risk": "4*eta*(1 - eta)", "minimizer": "2*eta - 1", "psi": "epsilon^2"}
_CLOSED_FORM = "its ψ is known in closed form, and is positive"


def _logistic(log: str) -> dict[str, str]:
    return {
        "optimal_risk": f"-eta*{log}(eta) - (1 - eta)*{log}(1 - eta)",
        "minimizer": _LOG_ODDS,
        "psi": f"((1 + epsilon)*{log}(1 + epsilon) + (1 - epsilon)*{log}(1 - epsilon))/2",
    }


CATALOG: tuple[Entry, ...] = (
    Entry(
        "zero-one",
        "where(a <= 0, 1, 0)",
        "Counts mistakes. It is what we want to minimise, but it has no slope for an optimiser to follow.",
        ("0/1", "misclassification", "classification error"),
        closed_forms={"optimal_risk": _LEAST, "psi": "epsilon"},
        proof=_CLOSED_FORM,
    ),
    Entry(
        "hinge",
        "max(0, 1 - a)",
        "The loss of the support vector machine.",
        ("SVM", "L1-SVM", "support vector machine", "soft margin"),
        closed_forms={"optimal_risk": f"2*{_LEAST}", "minimizer": _SIGN, "psi": "epsilon"},
        zhang=(1, 0.5),
    ),
    Entry(
        "squared",
        "(1 - a)^2",
        "Least squares on the labels ±1, as in ridge classifiers.",
        ("square", "quadratic", "least squares", "squared error", "MSE", "L2", "LS-SVM"),
        closed_forms=_SQUARED,
        zhang=(2, 0.5),
    ),
    Entry(
        "squared hinge",
        "max(0, 1 - a)^2",
        "The loss of the L2 support vector machine: a hinge with a continuous slope.",
        ("L2-SVM", "truncated quadratic", "quadratic hinge", "hinge squared", "truncated least squares"),
        closed_forms=_SQUARED,
        zhang=(2, 0.5),
    ),
    Entry(
        "exponential",
        "exp(-a)",
        "The loss that AdaBoost minimises.",
        ("AdaBoost", "exp", "boosting"),
        closed_forms={
            "optimal_risk": "2*sqrt(eta*(1 - eta))",
            "minimizer": f"{_LOG_ODDS}/2",
            "psi": "1 - sqrt(1 - epsilon^2)",
        },
        zhang=(2, 0.5**0.5),
    ),
    Entry(
        "logistic",
        "log(1 + exp(-a))",
        "The loss of logistic regression and of most neural classifiers.",
        (
            *("log", "logit", "cross-entropy", "binary cross-entropy", "BCE", "logistic regression"),
            *("deviance", "binomial deviance", "LogitBoost", "logistic natural"),
        ),
        closed_forms=_logistic("log"),
        zhang=(2, 0.5**0.5),
    ),
    Entry(
        "logistic, base 2",
        "log2(1 + exp(-a))",
        "The logistic loss in bits. It equals 1 at a = 0, so it lies above the 0/1 step.",
        ("logistic2", "base 2 logistic", "logistic bits"),
        closed_forms=_logistic("log2"),
    ),
    Entry(
        "modified Huber",
        "where(a >= -1, max(0, 1 - a)^2, -4*a)",
        "A squared hinge that turns linear on bad mistakes, used in stochastic gradient classifiers.",
        ("Huberized hinge", "Huberised hinge"),
        closed_forms=_SQUARED,
        zhang=(2, 0.5),
    ),
    Entry(
        "ARC-X4",
        "abs(1 - a)^p",
        "With p = 5, the loss behind Breiman's arcing variant of boosting.",
        ("arcing",),
        {"p": ParameterRange(5, 1.1, 6, 0.1, 1.001, "power")},
        {
            "optimal_risk": "2^p*eta*(1 - eta)/(eta^(1/(p - 1)) + (1 - eta)^(1/(p - 1)))^(p - 1)",
            "minimizer": f"tanh({_LOG_ODDS}/(2*(p - 1)))",
            "psi": "1 - 2^(p - 1)*(1 - epsilon^2)/((1 + epsilon)^(1/(p - 1)) + (1 - epsilon)^(1/(p - 1)))^(p - 1)",
        },
    ),
    Entry(
        "distance-weighted discrimination",
        "where(a >= c, 1/a, (2 - a/c)/c)",
        "An alternative to the SVM for few examples in many dimensions, in which every point has a say.",
        ("DWD",),
        {"c": ParameterRange(1, 0.2, 3, 0.1, _TINY, "where the line meets 1/a")},
        {
            "optimal_risk": f"2*(sqrt(eta*(1 - eta)) + {_LEAST})/c",
            "minimizer": f"c*{_SIGN}*sqrt(max(eta, 1 - eta)/{_LEAST})",
            "psi": "(1 + epsilon - sqrt(1 - epsilon^2))/c",
        },
    ),
    Entry(
        "sigmoid",
        "1 - tanh(k*a)",
        "A smooth 0/1 step, used where labels are noisy.",
        ("tanh",),
        {"k": ParameterRange(1, 0.2, 5, 0.1, _TINY, "steepness")},
        {"optimal_risk": f"2*{_LEAST}", "psi": "epsilon"},
        _CLOSED_FORM,
    ),
    Entry(
        "ramp",
        "min(1, max(0, 1 - a))",
        "A hinge capped at 1, used in robust SVMs and in margin bounds.",
        ("clipped hinge",),
        closed_forms={"optimal_risk": _LEAST, "minimizer": _SIGN, "psi": "epsilon"},
        proof=_CLOSED_FORM,
    ),
    Entry(
        "Savage",
        "1/(1 + exp(a))^2",
        "The bounded loss of SavageBoost, which resists outliers.",
        ("SavageBoost",),
        closed_forms={"optimal_risk": "eta*(1 - eta)", "minimizer": _LOG_ODDS, "psi": "epsilon^2/4"},
        proof=_CLOSED_FORM,
    ),
    Entry(
        "focal",
        "log(1 + exp(-a))/(1 + exp(a))^p",
        "A logistic loss that discounts easy examples, used in object detection.",
        parameters={"p": ParameterRange(2, 0, 5, 0.1, 0, "focusing exponent")},
        proof="it is strictly decreasing with φ′(0) < 0, so a right-sign score beats 0 and its own mirror image",
    ),
    Entry(
        "truncated hinge",
        "min(c, max(0, 1 - a))",
        "A hinge capped at c, so that no outlier costs more; used in robust SVMs.",
        ("capped hinge",),
        {"c": ParameterRange(1.5, 0.5, 2.5, 0.05, _TINY, "truncation level")},
        {
            "optimal_risk": f"min(c, 2)*{_LEAST}",
            "minimizer": _SIGN,
            "nu": "min(min(c, 2)*epsilon, 1 - min(c, 2)*(1 - epsilon)/2)",
            "psi": "min(c, 1)*epsilon",
        },
        _CLOSED_FORM,
    ),
    Entry(
        "perceptron",
        "max(0, -a)",
        "The loss behind the perceptron's update. The score 0 costs nothing, whatever the label.",
        ("perceptron criterion",),
        closed_forms={"optimal_risk": "0", "minimizer": "0", "psi": "0"},
    ),
)


def _key(name: str) -> str:
    return re.sub(r"^the\b|loss(\s*function)?|[\s\-–_,/().]", "", name.strip().casefold())


_BY_KEY = {_key(name): entry for entry in CATALOG for name in (entry.name, *entry.aliases)}
_LONGEST_NAME = 80


def find(name: str) -> Entry | None:
    """The entry with this name or alias, in any letter case and spacing.

    Examples
    --------
    >>> from calib_core import catalog
    >>> catalog.find(" Squared  Hinge").name, catalog.find("exp(-a)")
    ('squared hinge', None)
    """
    if len(name) > _LONGEST_NAME or (not re.match(r"\s*[^\W\d]", name) and not re.match(r"\s*0[-–/]1", name)):
        return None
    return _BY_KEY.get(_key(name))


def suggest(name: str) -> Entry | None:
    """The entry that a misspelt name probably means.

    Examples
    --------
    >>> from calib_core import catalog
    >>> catalog.suggest("logistc").name
    'logistic'
    """
    if not re.fullmatch(r"[\w\s,'-]{3,80}", name) or is_real_function(_key(name)):
        return None
    close = get_close_matches(_key(name), _BY_KEY, n=1, cutoff=0.7)
    return _BY_KEY[close[0]] if close else None
