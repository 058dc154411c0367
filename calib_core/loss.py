"""One type for catalogue entries, typed formulas and Python callables."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, fields, replace
from functools import partial
from itertools import islice
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from calib_core import catalog
from calib_core.arrays import Array, Values, checked, number, unwrap
from calib_core.engine.infimum import LossCurve
from calib_core.engine.sides import CallableSide, FormulaSide, Side
from calib_core.errors import InputError
from calib_core.formula import tree
from calib_core.formula.parse import Reading, parse_formula, read_formula
from calib_core.formula.printing import abridge, to_latex, to_text
from calib_core.formula.remarks import remarks
from calib_core.formula.rewriting import by_label, side_of
from calib_core.formula.singular import singular_parts
from calib_core.formula.specialise import specialise
from calib_core.formula.tree import SCORE, Node, Number, Variable, call, parameter_names
from calib_core.starting_values import USUAL_START, other_starts
from calib_core.threads import cached_property
from calib_core.values import Value, remembered

DEFAULT_PARAMETER = USUAL_START
MAX_PARAMETERS = 8
_MOST_STARTS_SCANNED = 8


class _Typed(NamedTuple):
    """What a loss was read from."""

    text: str
    negative: str | None
    given: tuple[tuple[str, float], ...]


class _Layout(NamedTuple):
    """What makes a loss's curve from its sides."""

    is_mirrored: bool
    weights: tuple[float, float]


@dataclass(frozen=True, eq=False)
class Loss(Value):
    """L(y, t) for a label y = ±1 and a score t. Make one with `parse` or a `from_` method."""

    name: str
    sides: tuple[Side, Side] = field(repr=False)
    curve: LossCurve = field(repr=False)
    params: Mapping[str, float] = field(default_factory=dict)
    tree: Node | None = field(default=None, repr=False)
    entry: catalog.Entry | None = field(default=None, repr=False)
    # A weighted form and a callable have none.
    typed: _Typed | None = field(default=None, repr=False)
    # What was decided or doubted in reading its text. `notes` starts with these.
    reading_notes: tuple[str, ...] = field(default=(), repr=False)
    # Stands for a name that is too long for a figure's key, or is not plain text.
    abridged: str = field(default="", repr=False)

    @classmethod
    def parse(cls, text: str, params: Mapping[str, float] | None = None) -> Loss:
        """A catalogue name or a formula.

        A parameter that is left out takes its default, else 1. If 1 gives no loss, it takes a value that does,
        and `notes` says so.

        >>> dict(Loss.parse("log(1 + exp(-a))/log(b)").params)
        {'b': 2.0}
        """
        if not isinstance(text, str):
            raise InputError("A loss is a Loss, a name or a formula. Wrap a callable with Loss.from_margin.")
        return _parse(text, None, _frozen(params))

    @classmethod
    def from_sides(cls, positive: str, negative: str, params: Mapping[str, float] | None = None) -> Loss:
        """L(+1, t) and L(−1, t), each as a formula in the score."""
        return _parse(positive, negative, _frozen(params))

    @classmethod
    def from_margin(cls, function: Callable[[Any], Any], name: str = "φ") -> Loss:
        """The margin loss L(y, t) = function(y·t)."""
        sides = CallableSide(function, 1.0), CallableSide(partial(_at_multiple, function, -1.0), -1.0)
        return cls(name, sides, LossCurve.scan(*sides, symmetric=True))

    @classmethod
    def from_function(cls, function: Callable[[Any, Any], Any], name: str = "L") -> Loss:
        """The loss L(y, t) = function(y, t)."""
        positive, negative = (CallableSide(partial(_with_label, function, label), label) for label in (1.0, -1.0))
        sides = positive, negative
        return cls(name, sides, LossCurve.scan(*sides, symmetric=False))

    def _meaning(self) -> Hashable:
        weights = self._layout.weights
        if isinstance(self.sides[0], CallableSide):  # What a function returns may change, so only its scan is a value.
            return self.curve.right, weights
        return self.tree, tuple(sorted(self.params.items())), self.sides, weights

    def _wording(self) -> Hashable:
        return self.name, self.abridged, self.typed, self.entry and self.entry.name

    @cached_property
    def _layout(self) -> _Layout:
        return _Layout(self.curve.is_mirrored, self.curve.factors)

    def __getstate__(self) -> dict[str, Any]:
        """All but the scan, which is large. A process that computes with the loss scans it again."""
        kept = {each.name: getattr(self, each.name) for each in fields(self) if each.name != "curve"}
        return kept | {"params": dict(self.params), "notes": self.notes, "_layout": self._layout}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, params=MappingProxyType(state["params"]))

    if not TYPE_CHECKING:  # A type checker would take this to mean that any attribute exists.

        def __getattr__(self, name: str) -> LossCurve:
            """An unpickled loss is scanned when its curve is first asked for."""
            if name != "curve" or "_layout" not in vars(self):
                raise AttributeError(f"'Loss' object has no attribute '{name}'", name=name, obj=self)
            sides, curve = _scan(self.sides, self._layout.is_mirrored)
            vars(self).update(sides=sides, curve=curve.scaled(*self._layout.weights))
            return self.curve

    def __call__(self, y: ArrayLike, t: ArrayLike) -> Values:
        labels, scores = checked(y, "The label y"), checked(t, "The score t")
        if (np.abs(labels) != 1).any():
            raise InputError("A label must be −1 or +1.")
        labels, scores = np.broadcast_arrays(labels, scores)
        values = np.empty(scores.shape)
        for label, side, factor in zip((1, -1), self.sides, self.curve.factors, strict=True):
            rows = labels == label
            if rows.any():
                with np.errstate(over="ignore"):
                    values[rows] = factor * self._limited(side, label, scores[rows])
        return unwrap(values)

    def _limited(self, side: Side, label: int, scores: Values) -> Values:
        """The side's values, with its limits at ±∞."""
        infinite = np.isinf(scores)
        if not infinite.any():
            return self.curve.pinned(label, scores, side(scores))
        left, right = ((half.table.pos if label > 0 else half.table.neg)[-1] for half in self.curve.halves)
        finite = self._limited(side, label, np.where(infinite, 0.0, scores))
        return np.where(infinite, np.where(scores > 0, right, left), finite)

    def cost_weighted(self, threshold: float) -> Loss:
        """2(1 − γ)·L(+1, t) and 2γ·L(−1, t): calibrated at γ whenever L is at ½."""
        gamma = checked_threshold(threshold)
        return self if gamma == 0.5 else self._weighted(2 * (1 - gamma), 2 * gamma, "cost-weighted ")

    def uneven_margin(self, threshold: float, rho: float) -> Loss:
        """The cost-weighted form with its negative side stretched: 2γ·L(−1, ρt)/ρ."""
        gamma, rho = checked_threshold(threshold), number(rho, "ρ", 1e-6, 1e6)
        if rho == 1:
            return self.cost_weighted(gamma)
        return _stretched(self, rho)._weighted(2 * (1 - gamma), 2 * gamma / rho, "uneven-margin ")

    def normalised(self) -> Loss:
        """The loss scaled so that φ(0) = 1, or so that its two sides average 1 at t = 0."""
        at_zero = float(np.mean(self([1, -1], 0.0)))
        if not 0 < at_zero < np.inf:
            raise InputError(f"This loss is {at_zero:g} at t = 0, so it cannot be scaled to 1 there.")
        return self if at_zero == 1 else self._weighted(1 / at_zero, 1 / at_zero, "")

    def _weighted(self, pos: float, neg: float, prefix: str) -> Loss:
        def shown(node: Node) -> Node:
            if pos == neg:
                return call("mul", _rounded(pos), node)
            return by_label(*(call("mul", _rounded(w), side_of(node, y)) for w, y in ((pos, 1), (neg, -1))))

        curve = self.curve.scaled(pos, neg)
        name, abridged = prefix + self.name, prefix + self.short_name
        return replace(self, name=name, curve=curve, tree=self.tree and shown(self.tree), typed=None, abridged=abridged)

    @property
    def short_name(self) -> str:
        r"""The name in plain text that fits a key or a table: for `\frac{1}{1+e^{z}}` it is "1/(1 + exp(a))"."""
        return self.abridged or self.name

    @cached_property
    def is_margin(self) -> bool:
        """Whether L(−1, t) = L(+1, −t)."""
        if self.curve.is_symmetric:
            return True
        t = np.concatenate([-self.curve.left.table.u[:-1], self.curve.right.table.u[:-1]])
        return bool(np.allclose(self(1, t), self(-1, -t), rtol=1e-10, atol=1e-13 * self.curve.scale))

    @property
    def proved_convex(self) -> bool:
        """Whether the formula's structure shows both sides to be convex."""
        return self.sides[0].proved_convex and (self.curve.is_mirrored or self.sides[1].proved_convex)

    @cached_property
    def slopes_at_zero(self) -> Array:
        """Rows for L(+1, ·) and L(−1, ·), with the left and right slope; NaN where the formula gives none.

        A kink that rounded constants have moved off 0, as 0.1 + 0.2 − 0.3 does, counts as at 0.
        """
        first = np.array(self.sides[0].slopes(0.0))
        slopes = np.array([first, -first[::-1] if self.curve.is_mirrored else self.sides[1].slopes(0.0)])
        marks = np.concatenate([half.landmarks for half in self.curve.halves])
        if beside := 2 * marks[marks < 1e-14 * self.curve.score_scale].max(initial=0.0):
            outer = np.array([[side.slopes(-beside)[0], side.slopes(beside)[1]] for side in self.sides])
            slopes = np.where(np.isclose(outer, slopes, rtol=1e-4, atol=0) | np.isnan(outer), slopes, outer)
        # So small a slope may be what rounding left of terms that cancel, and proves nothing.
        faint = np.abs(slopes) * self.curve.score_scale < 1e-13 * self.curve.right.table.magnitude
        if faint.all() and slopes.any():
            slopes = np.full_like(slopes, np.nan)
        return np.asarray(slopes * np.array(self.curve.factors)[:, None] + 0.0)

    @cached_property
    def text(self) -> str | None:
        """The formula as understood, or None for a callable."""
        return to_text(self.tree, head=True) if self.tree else None

    @property
    def source(self) -> str:
        """A text from which `parse` alone makes this loss again, with its parameters' values written in."""
        defaults = {name: known.default for name, known in self.entry.parameters.items()} if self.entry else {}
        if self.tree is None or (self.typed and self.typed.negative is None and self.params == defaults):
            return self.name
        return to_text(tree.with_values(self.tree, self.params))

    @cached_property
    def side_texts(self) -> tuple[str, str] | None:
        """L(+1, t) and L(−1, t), as `from_sides` reads them."""
        if self.tree is None:
            return None
        positive, negative = (to_text(side_of(self.tree, label), head=False) for label in (1, -1))
        return positive, negative

    @cached_property
    def latex(self) -> str | None:
        return to_latex(self.tree, head=True) if self.tree else None

    @cached_property
    def notes(self) -> tuple[str, ...]:
        """What is unusual about the loss, but no reason to refuse it."""
        notes = [*self.reading_notes, *(remarks(self.tree, self.params) if self.tree else ())]
        lowest, doubt = min(self.curve.lowest), self.curve.doubt
        if lowest < -1e-9 * self.curve.scale - 3 * doubt:
            notes.append(f"The loss goes down to {lowest:.4g}. Adding a constant changes none of H, ν and ψ.")
        if doubt > 1e-8 * self.curve.scale:
            notes.append(f"Rounding hides the loss at large scores. Its limit is estimated, to about {doubt:.0e}.")
        return tuple(notes)


LossLike: TypeAlias = Loss | str


def as_loss(loss: LossLike) -> Loss:
    return loss if isinstance(loss, Loss) else Loss.parse(loss)


def checked_threshold(threshold: float) -> float:
    gamma = number(threshold, "The threshold γ")
    if not 0 < gamma < 1:
        raise InputError(f"The threshold γ must lie strictly between 0 and 1, not {gamma:g}.")
    return gamma


def read(text: str, negative: str | None = None, given: tuple[str, ...] = ()) -> tuple[Node, catalog.Entry | None]:
    """The tree of a name or formula, or of two sides, before any parameter has a value."""
    reading, entry = _reading(text, negative, given)
    return reading.tree, entry


def written_values(text: str, negative: str | None = None, given: tuple[str, ...] = ()) -> Mapping[str, float]:
    """The values that a formula's left-hand side gives its parameters. The arguments are those of `read`.

    >>> written_values("phi(z; k=2) = exp(-k*z)")
    {'k': 2.0}
    """
    return _reading(text, negative, given)[0].starts


@remembered(256)
def _reading(text: str, negative: str | None, given: tuple[str, ...]) -> tuple[Reading, catalog.Entry | None]:
    if negative is not None:
        return _joined(*(read_formula(side, given, one_side=True) for side in (text, negative))), None
    if entry := catalog.find(text):
        defaults = {name: known.default for name, known in entry.parameters.items()}
        return Reading(parse_formula(entry.formula, tuple(entry.parameters)), defaults), entry
    try:
        return read_formula(text, given), None
    except InputError:
        if near := catalog.suggest(text):
            raise InputError(f"There is no loss called “{text.strip()}”. Did you mean {near.name}?") from None
        raise


def _joined(positive: Reading, negative: Reading) -> Reading:
    for name, value in positive.starts.items():
        if name != "y" and negative.starts.get(name, value) != value:
            raise InputError(
                f"The two sides share {name}, but give it the values {value:g} and {negative.starts[name]:g}. "
                "Rename it on one side."
            )
    return Reading(
        by_label(positive.tree, negative.tree),
        starts={**positive.starts, **negative.starts},
        notes=tuple(dict.fromkeys([*positive.notes, *negative.notes])),
        advice=f"{positive.advice} {negative.advice}".strip(),
    )


def _frozen(params: Mapping[str, float] | None) -> tuple[tuple[str, float], ...]:
    return tuple(sorted((name, number(value, f"The parameter {name}")) for name, value in (params or {}).items()))


@remembered(128)
def _parse(text: str, negative: str | None, given: tuple[tuple[str, float], ...]) -> Loss:
    reading, entry = _reading(text, negative, tuple(name for name, _ in given))
    names = parameter_names(reading.tree)
    if len(names) > MAX_PARAMETERS:
        raise InputError(f"The formula has {len(names)} parameters; the limit is {MAX_PARAMETERS}.")
    fixed = {name: value for name, value in reading.starts.items() if name in names}
    for name, value in given:
        if name not in names:
            raise InputError(f"This loss has no parameter {name}. It has: {', '.join(names) or 'none'}.")
        fixed[name] = number(value, f"The parameter {name}", entry.parameters[name].least) if entry else value
    scanned = _started(reading, fixed)
    notes = reading.notes
    if moved := {name: value for name, value in scanned.params.items() if value != fixed.get(name, USUAL_START)}:
        starts = " and ".join(f"{name} starts at {value:g}" for name, value in moved.items())
        notes = (f"{starts}, since the formula gives no loss with {_settings(dict.fromkeys(moved, 1.0))}.", *notes)
    title = entry.name if entry else " ; ".join(side.strip() for side in (text, negative) if side is not None)
    params, typed = MappingProxyType(scanned.params), _Typed(text, negative, given)
    return Loss(
        title,
        scanned.sides,
        scanned.curve,
        params,
        reading.tree,
        entry,
        typed,
        notes,
        "" if entry else abridge(title, reading.tree),
    )


class _Scanned(NamedTuple):
    params: dict[str, float]
    sides: tuple[Side, Side]
    curve: LossCurve


def _scan(sides: tuple[Side, Side], symmetric: bool) -> tuple[tuple[Side, Side], LossCurve]:
    """The curve, and equal sides that have learnt from the scan which arithmetic they need."""
    if isinstance(sides[0], FormulaSide):
        return _formula_scan(sides, symmetric)
    return sides, LossCurve.scan(*sides, symmetric)


@remembered(128)
def _formula_scan(sides: tuple[Side, Side], symmetric: bool) -> tuple[tuple[Side, Side], LossCurve]:
    return sides, LossCurve.scan(*sides, symmetric)


def _scanned(node: Node, params: dict[str, float]) -> _Scanned:
    sides = FormulaSide(specialise(node, 1.0, params), 1.0), FormulaSide(specialise(node, -1.0, params), -1.0)
    symmetric = all(part.name == "a" for part in tree.walk(node) if isinstance(part, Variable))
    return _Scanned(params, *_scan(sides, symmetric))


def _started(reading: Reading, fixed: Mapping[str, float]) -> _Scanned:
    """The loss with its `fixed` values, and with 1 or else a value that works for each other parameter."""
    node = reading.tree
    usual = {name: fixed.get(name, USUAL_START) for name in parameter_names(node)}
    free = [name for name in usual if name not in fixed]
    # A division by 0 need not fail the scan: u^(1/0) passes for a step.
    if free and singular_parts(node, usual) and (other := _started_elsewhere(node, fixed, usual)):
        return other
    try:
        return _scanned(node, usual)
    except InputError as error:
        singular = singular_parts(node, usual)
        if free and not singular and (other := _started_elsewhere(node, fixed, usual)):
            return other
        message = str(error)
        if singular:
            part, divides = singular[0]
            values, shown = {name: usual[name] for name in parameter_names(part)}, to_text(part, head=False)
            fault = f"it divides by {shown}, which is 0" if divides else f"{shown} has no finite value"
            message = f"With {_settings(values)} the formula is undefined: {fault}."
        raise InputError(f"{message} {reading.advice}".strip(), error.text, error.position) from None


def _started_elsewhere(node: Node, fixed: Mapping[str, float], usual: dict[str, float]) -> _Scanned | None:
    free = [name for name in usual if name not in fixed]
    for values in islice(other_starts(node, fixed, free), _MOST_STARTS_SCANNED):
        with suppress(InputError):
            return _scanned(node, usual | values)
    return None


def _settings(values: Mapping[str, float]) -> str:
    return " and ".join(f"{name} = {value:g}" for name, value in values.items())


def _rounded(weight: float) -> Number:
    """For display: 2·(1 − 0.8) is 0.4, not 0.3999999999999999."""
    return Number(float(f"{weight:.6g}"))


def _stretched(loss: Loss, rho: float) -> Loss:
    """The loss with L(−1, ρt) in place of L(−1, t)."""
    positive, negative = loss.sides
    score = call("mul", Number(rho), SCORE)
    stretched: Side
    if isinstance(negative, FormulaSide):
        stretched = FormulaSide(side_of(negative.tree, -1, score), -1.0)
    else:
        stretched = CallableSide(partial(_at_multiple, negative.raw, rho), -1.0)
    sides, curve = _scan((positive, stretched), symmetric=False)
    shown = loss.tree and by_label(side_of(loss.tree, 1), side_of(loss.tree, -1, score))
    return replace(loss, sides=sides, curve=curve.scaled(*loss.curve.factors), tree=shown, entry=None, typed=None)


# Unlike a lambda, a partial application of these can be pickled.
def _at_multiple(function: Callable[[Any], Any], factor: float, t: Any) -> Any:
    return function(factor * t)


def _with_label(function: Callable[[Any, Any], Any], label: float, t: Any) -> Any:
    return function(np.full_like(t, label) if np.ndim(t) else label, t)
