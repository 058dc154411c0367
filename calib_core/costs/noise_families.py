"""The noise families of Z | X. One row says all about a family."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from calib_core._util.arrays import Array, finite, number
from calib_core._util.errors import InputError
from calib_core.costs import shapes
from calib_core.costs.laws import Donation, Law, TwoValued


class ShapeParameter(NamedTuple):
    """A shape parameter. `checked` returns a value that is in its range, and raises InputError for any other."""

    default: float
    name: str
    label: str
    checked: Callable[[float], float]


class Scale(NamedTuple):
    """What suits a family on the pages: the sliders' ends, a starting σ, and the ranges of gifts and of their means."""

    gamma_top: float = 4
    sigma: float = 1
    sigma_top: float = 3
    gift: tuple[float, float] = (-4, 8)
    h: tuple[float, float] = (0.5, 3.5)


@dataclass(frozen=True)
class Family:
    """A family has either a `shape` or a `law`.

    shape: from its parameters, the U of mean 0 and variance 1 in Z = h + σ·U.
    law: from h, σ, γ and its parameters, the law of a Z that has no such density.
    is_shift: whether the law of Z − h is the same at every h. It always is with a `shape`.
    is_binary: whether Z is 0 or 1. Its mean is then a probability and fixes its variance, so σ has no effect.
    sub_gaussian: whether guarantee (B) applies, with σ as its parameter.
    """

    label: str
    shape: Callable[..., shapes.Shape] | None = None
    law: Callable[..., Law] | None = None
    parameters: Mapping[str, ShapeParameter] = field(default_factory=dict)
    aliases: tuple[str, ...] = ()
    scale: Scale = field(default_factory=Scale)
    is_shift: bool = False
    is_binary: bool = False
    sub_gaussian: bool = False

    def __post_init__(self) -> None:
        if (self.shape is None) == (self.law is None):
            raise TypeError(f"The {self.label} family needs either a shape or a law.")

    @property
    def defaults(self) -> dict[str, float]:
        return {key: parameter.default for key, parameter in self.parameters.items()}


def _finite_variance(value: float) -> float:
    if (df := number(value, "df")) <= 2:
        raise InputError(f"df must exceed 2, or the variance is infinite; it is {df:g}.")
    return df


def _skew(default: float) -> ShapeParameter:
    label = "Skew s: standard deviation of the logarithm"
    return ShapeParameter(default, "Skew s", label, lambda value: number(value, "s", 1e-6, 10.0))


def _donation(h: Array, sigma: Array, gamma: float, s: float) -> Law:
    return Donation(finite(h, "A mean gift h", low=0.0), sigma, gamma, s)


def _zero_one(h: Array, sigma: Array, gamma: float) -> Law:
    return TwoValued.zero_one(finite(h, "The mean h of a 0/1 outcome", 0.0, 1.0), gamma)


_DEGREES = ShapeParameter(3.0, "Degrees of freedom", "Degrees of freedom, above 2", _finite_variance)
FAMILIES = {
    "gaussian": Family("Gaussian", shapes.gaussian, aliases=("normal",), sub_gaussian=True),
    "uniform": Family("uniform", shapes.uniform, sub_gaussian=True),
    "laplace": Family("Laplace", shapes.laplace),
    "student_t": Family("Student t", shapes.student_t, parameters={"df": _DEGREES}, aliases=("t",)),
    "lognormal": Family("log-normal", shapes.lognormal, parameters={"s": _skew(1.0)}),
    "two_point": Family(
        "two-point", law=TwoValued.symmetric, aliases=("symmetric two-point",), is_shift=True, sub_gaussian=True
    ),
    "worst_case": Family("worst case", law=TwoValued.worst_case),
    "donation": Family(
        "donation", law=_donation, parameters={"s": _skew(0.6)}, scale=Scale(sigma=6, sigma_top=12, gift=(-1, 50))
    ),
    "zero_one": Family(
        "0/1 outcome",
        law=_zero_one,
        aliases=("Bernoulli", "0/1"),
        scale=Scale(gamma_top=1, gift=(-0.25, 1.25), h=(0.05, 0.95)),
        is_binary=True,
    ),
}
# The row for a user's own noise, which brings its shape with it.
OWN = Family("your own", lambda own: own.shape)


def key_of(name: str) -> str:
    """The key in `FAMILIES` for a family's name or alias, in any letter case and spacing.

    >>> key_of("Student-t"), key_of("Bernoulli")
    ('student_t', 'zero_one')
    """
    if name in FAMILIES:
        return name
    for key, family in FAMILIES.items():
        if _bare(name) in map(_bare, (key, *family.aliases)):
            return key
    raise InputError(f"There is no noise family {name[:40]!r}. Choose from: {', '.join(FAMILIES)}.")


def family_called(name: str) -> Family:
    """The row of a family, by any name that `key_of` knows."""
    return FAMILIES[key_of(name)]


def _bare(name: str) -> str:
    return re.sub(r"[\s_/-]", "", name.casefold())
