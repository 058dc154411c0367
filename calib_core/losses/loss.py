"""One type for catalogue entries, typed formulas and Python callables."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field, fields, replace
from functools import partial
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, Self, TypeAlias, cast

import numpy as np
from numpy.typing import ArrayLike

from calib_core._util.arrays import Values, number
from calib_core._util.display import Showable
from calib_core._util.errors import InputError
from calib_core._util.threads import cached_property
from calib_core._util.values import Value, remembered
from calib_core.engine.infimum import LossCurve
from calib_core.engine.sides import CallableSide, Side
from calib_core.formula import tree
from calib_core.formula.conventions import Convention, check_choices
from calib_core.formula.numerics.many_digits import loss_value, real
from calib_core.formula.printing import abridge, to_latex, to_text, written_latex
from calib_core.formula.rewriting import settled, side_of
from calib_core.formula.tree import Node
from calib_core.losses import catalog
from calib_core.losses import sides as loss_sides
from calib_core.losses.callables import scan_callable
from calib_core.losses.changes import (
    BOUND,
    FLIP,
    FLIP_NEG,
    FLIP_POS,
    THRESHOLD,
    Change,
    GeneralForm,
    flipped,
    for_costs,
    rounded,
)
from calib_core.losses.elementwise import elementwise
from calib_core.losses.reading import Typed, frozen_params, plainly_read, read_and_scan, scan_sides

_LARGEST_SCORE = 1e100


@dataclass(frozen=True, eq=False)
class Loss(Showable, Value):
    """L(y, t) for a label y = ±1 and a score t. Make one with `parse` or a `from_` method.

    These raise `InputError` for a loss that is undefined somewhere or unbounded below. A loss is immutable. Formulas
    with the same tree, parameters and weights are equal, whatever their names.

    Attributes
    ----------
    name : str
        The catalogue's name, the typed text, or the name given to a callable. A weighted form may add a prefix.
    sides : (Side, Side)
        L(+1, ·) and L(−1, ·), before any weights.
    curve : LossCurve
        The engine's scan of the sides, and their weights.
    params : mapping of str to float
        The value of every parameter.
    tree : Node or None
        The formula, or None for a callable.
    entry : Entry or None
        The catalogue's row, for a named loss that has been at most weighted.
    typed : Typed or None
        The texts and values that it was read from. A weighted form and a callable have none.
    reading_notes : tuple of str
        What was decided or doubted in reading its text. `notes` starts with these.
    abridged : str
        Stands for a name that is too long for a figure's key, or is not plain text.
    convention : Convention
        How the labels and the prediction of its text or callable were read.
    written : Node or None
        The formula in the terms of its text, where those are labels 0 and 1 or a probability.
    general : GeneralForm or None
        The formula of a changed form, with symbols for B, γ and the flip rates.

    Examples
    --------
    >>> import calib_core as cc
    >>> cc.Loss.parse("hinge")(-1, 2.0)  # max(0, 1 − y·t)
    3.0
    """

    name: str
    sides: tuple[Side, Side] = field(repr=False)
    curve: LossCurve = field(repr=False)
    params: Mapping[str, float] = field(default_factory=dict)
    tree: Node | None = field(default=None, repr=False)
    entry: catalog.Entry | None = field(default=None, repr=False)
    typed: Typed | None = field(default=None, repr=False)
    reading_notes: tuple[str, ...] = field(default=(), repr=False)
    abridged: str = field(default="", repr=False)
    convention: Convention = field(default=Convention(), repr=False)
    written: Node | None = field(default=None, repr=False)
    general: GeneralForm | None = field(default=None, repr=False)

    @classmethod
    def parse(
        cls,
        text: str,
        params: Mapping[str, float] | None = None,
        labels: str = "auto",
        *,
        prediction: str = "auto",
        bound: float | None = None,
    ) -> Loss:
        """The loss with this catalogue name or formula. Unreadable text raises `InputError`.

        Parameters
        ----------
        text : str
            A name, or a formula in the margin a = y·t, or in a label and a score or probability. It may be Python
            source: statements, a function with its helpers, or a class. That is read, and never executed.
        params : mapping of str to float, optional
            A parameter that is left out takes its default, else 1. If 1 gives no loss, it takes a value that does, and
            `notes` says so. A name that the loss does not have raises `InputError`.
        labels : {"auto", "01", "pm1"}, default "auto"
            Whether the formula's label is 0 or 1, or ±1. Either way, the result takes y = ±1 and a score.
        prediction : {"auto", "score", "probability"}, default "auto"
            A probability is σ(t), or σ(y·t) in a formula without a label. `convention` says what "auto" chose.
        bound : float, optional
            The same as `bounded(bound)`, but it also makes a loss of a formula that is unbounded below.

        Returns
        -------
        Loss

        Examples
        --------
        >>> import calib_core as cc
        >>> dict(cc.Loss.parse("log(1 + exp(-a))/log(b)").params)
        {'b': 2.0}
        >>> cc.Loss.parse("(y - p)^2")(-1, 0.0)  # the label 0, and p = σ(0)
        0.25
        """
        if not isinstance(text, str):
            raise InputError("A loss is a Loss, a name or a formula. Wrap a callable with Loss.from_margin.")
        check_choices(labels, prediction)
        bound = None if bound is None else checked_bound(bound)
        return _parse(Typed(text, None, frozen_params(params), labels, prediction, bound))

    @classmethod
    def from_sides(
        cls, positive: str, negative: str, params: Mapping[str, float] | None = None, *, bound: float | None = None
    ) -> Loss:
        """The loss with one formula for each label.

        Parameters
        ----------
        positive, negative : str
            L(+1, t) and L(−1, t), each as a formula in the score, or in the probability p = σ(t).
        params : mapping of str to float, optional
            As for `parse`. The two sides share a parameter of the same name.
        bound : float, optional
            As for `parse`.

        Returns
        -------
        Loss

        Examples
        --------
        >>> import calib_core as cc
        >>> cc.Loss.from_sides("(1 - t)^2", "2*(1 + t)^2")([1, -1], 2.0).tolist()
        [1.0, 18.0]
        """
        bound = None if bound is None else checked_bound(bound)
        return _parse(Typed(positive, negative, frozen_params(params), bound=bound))

    @classmethod
    def from_margin(cls, function: Callable[[Any], Any], name: str = "φ") -> Loss:
        """The margin loss L(y, t) = function(y·t). Nothing about a callable is ever "proved".

        Parameters
        ----------
        function : callable
            φ, for an array of margins or for one at a time.
        name : str, default "φ"

        Returns
        -------
        Loss

        Examples
        --------
        >>> import calib_core as cc
        >>> cc.Loss.from_margin(lambda a: max(0, 1 - a))(-1, 2.0)
        3.0
        """
        sides = loss_sides.of_margin(elementwise(function, takes_a_label=False))
        return cls(name, sides, LossCurve.scan(*sides, symmetric=True))

    @classmethod
    def from_function(
        cls, function: Callable[[Any, Any], Any], name: str = "L", labels: str = "auto", *, prediction: str = "auto"
    ) -> Loss:
        """The loss L(y, t) = function(y, t).

        Parameters
        ----------
        function : callable
            Takes labels and scores: two numbers, or two arrays of NumPy, PyTorch or JAX. It may return their mean or
            sum. Names such as `(logits, targets)` turn the order round. One that couples examples is refused.
        name : str, default "L"
        labels, prediction : str, default "auto"
            As for `parse`. For arguments such as `(y, t)`, "auto" gives it ±1 and a score wherever that makes a loss
            at all, and adds a note if it looks written for 0 and 1. With names from training code it takes those.

        Returns
        -------
        Loss

        Examples
        --------
        >>> import calib_core as cc
        >>> cc.Loss.from_function(lambda y, t: (y - t) ** 2)(-1, 2.0)
        9.0
        """
        check_choices(labels, prediction)
        sides, curve, convention, notes = scan_callable(function, labels, prediction)
        return cls(name, sides, curve, reading_notes=notes, convention=convention)

    def _meaning(self) -> Hashable:
        weights = self._recipe.weights
        if isinstance(self.sides[0], CallableSide):  # What a function returns may change, so only its scan is a value.
            return self.curve.right, weights
        return self.tree, tuple(sorted(self.params.items())), self.sides, weights

    def _wording(self) -> Hashable:
        return (
            self.name,
            self.abridged,
            self.typed,
            self.entry and self.entry.name,
            self.general and self.general.settings,
        )

    @cached_property
    def _recipe(self) -> loss_sides.ScanRecipe:
        return loss_sides.ScanRecipe(self.curve.is_mirrored, self.curve.factors)

    def __getstate__(self) -> dict[str, Any]:
        """All but the scan, which is large. A process that computes with the loss scans it again."""
        kept = {each.name: getattr(self, each.name) for each in fields(self) if each.name != "curve"}
        return kept | {"params": dict(self.params), "notes": self.notes, "_recipe": self._recipe}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, params=MappingProxyType(state["params"]))

    if not TYPE_CHECKING:  # A type checker would take this to mean that any attribute exists.

        def __getattr__(self, name: str) -> LossCurve:
            """An unpickled loss is scanned when its curve is first asked for."""
            if name != "curve" or "_recipe" not in vars(self):
                raise AttributeError(f"'Loss' object has no attribute '{name}'", name=name, obj=self)
            sides, curve = scan_sides(self.sides, self._recipe.is_mirrored)
            vars(self).update(sides=sides, curve=curve.scaled(*self._recipe.weights))
            return self.curve

    def __call__(self, y: ArrayLike, t: ArrayLike) -> Values:
        """L(y, t). A label other than ±1, or a NaN, raises `InputError`.

        Parameters
        ----------
        y, t : array_like
            Labels and scores, broadcast together. A score of ±∞ gives the limit.

        Returns
        -------
        float or ndarray

        Examples
        --------
        >>> import calib_core as cc
        >>> cc.Loss.parse("hinge")(1, [-1, 0.5, float("inf")]).tolist()
        [2.0, 0.5, 0.0]
        """
        return loss_sides.values_at(self.sides, self.curve, y, t)

    def cost_weighted(self, threshold: float) -> Self:
        """2(1 − γ)·L(+1, t) and 2γ·L(−1, t): calibrated at γ whenever L is at ½.

        Parameters
        ----------
        threshold : float
            γ, strictly between 0 and 1.

        Returns
        -------
        Loss

        Examples
        --------
        >>> import calib_core as cc
        >>> cc.Loss.parse("hinge").cost_weighted(0.25)([1, -1], 0.0).tolist()
        [1.5, 0.5]
        """
        gamma = checked_threshold(threshold)
        if gamma == 0.5:
            return self
        return self._weighted("cost-weighted ", for_costs(gamma), self._general(for_costs, (THRESHOLD, gamma)))

    def uneven_margin(self, threshold: float, rho: float) -> Self:
        """The cost-weighted form with its negative side stretched: 2γ·L(−1, ρt)/ρ.

        Parameters
        ----------
        threshold, rho : float
            γ, strictly between 0 and 1, and ρ, from 1e-6 to 1e6.

        Returns
        -------
        Loss

        Examples
        --------
        >>> import calib_core as cc
        >>> cc.Loss.parse("hinge").uneven_margin(0.25, rho=2)(-1, 1.0)  # 0.5·(1 + 2)/2
        0.75
        """
        gamma, rho = checked_threshold(threshold), number(rho, "ρ", 1e-6, 1e6)
        if rho == 1:
            return self.cost_weighted(gamma)
        change, weights = Change(stretch=rho), partial(for_costs, rho=rho)
        loss = self._rescanned("", change, False, self._general(lambda: change))
        return loss._weighted("uneven-margin ", weights(gamma), loss._general(weights, (THRESHOLD, gamma)))

    def normalised(self) -> Self:
        """The loss scaled so that φ(0) = 1, or so that its two sides average 1 at t = 0.

        Returns
        -------
        Loss
            If the average is not positive and finite, `InputError` is raised instead.

        Examples
        --------
        >>> import calib_core as cc
        >>> cc.Loss.parse("(2 - a)^2").normalised()(1, 1.0)
        0.25
        """
        at_zero = float(np.mean(self([1, -1], 0.0)))
        if not 0 < at_zero < np.inf:
            raise InputError(f"This loss is {at_zero:g} at t = 0, so it cannot be scaled to 1 there.")
        change = Change(own=(1 / at_zero, 1 / at_zero))
        return self if at_zero == 1 else self._weighted("", change, self._general(lambda: rounded(change, 6)))

    def with_cut(self, c: float) -> Self:
        """L(y, t + c): the same training, after which +1 is predicted where the score exceeds c.

        Parameters
        ----------
        c : float
            The cut. `link(loss).cut(gamma)` finds the one that suits a threshold.

        Returns
        -------
        Loss

        Examples
        --------
        >>> import calib_core as cc
        >>> cc.calibrated_threshold(cc.Loss.parse("squared").with_cut(-0.5))  # t* = 2η − 1
        0.25
        """
        cut = number(c, "The cut", -_LARGEST_SCORE, _LARGEST_SCORE)
        # A cut is chosen to suit the settings, so they cannot stay symbols beside its number.
        return self._rescanned("shifted ", Change(shift=cut), False, None) if cut else self

    def with_label_noise(self, flip_pos: float, flip_neg: float) -> Self:
        """(1 − ρ)·L(y, t) + ρ·L(−y, t): what training minimises when each label is flipped with probability ρ.

        Parameters
        ----------
        flip_pos, flip_neg : float
            ρ for a true label of +1, and for one of −1. They are at least 0, and their sum is below 1.

        Returns
        -------
        Loss
            Its η is that of the true labels.

        Examples
        --------
        >>> import calib_core as cc
        >>> cc.calibrated_threshold(cc.Loss.parse("hinge").with_label_noise(0.2, 0.0))  # (½ − ρ₋)/(1 − ρ₊ − ρ₋)
        0.625
        """
        up, down = (number(flip, "The chance of a flip", 0.0, 1.0) for flip in (flip_pos, flip_neg))
        if up + down >= 1:
            raise InputError(
                f"The chances of a flip add up to {up + down:g}. They must add up to less than 1, "
                "or the labels say nothing, or the opposite of the truth."
            )
        if up == down == 0:
            return self
        general = self._general(
            flipped, *zip((FLIP, FLIP) if up == down else (FLIP_POS, FLIP_NEG), (up, down), strict=True)
        )
        return self._rescanned("noisy-label ", flipped(up, down), self.curve.is_symmetric and up == down, general)

    def bounded(self, B: float) -> Self:
        """L(y, clip(t, −B, B)): only scores of size at most B are allowed, so regret is against the best of those.

        A formula that is unbounded below is no loss until it is bounded: use `Loss.parse(text, bound=B)` for that.

        Parameters
        ----------
        B : float
            Positive.

        Returns
        -------
        Loss

        Examples
        --------
        >>> import calib_core as cc
        >>> round(cc.calibrate(cc.Loss.parse("hinge").bounded(0.5)).psi(0.6), 6)  # min(B, 1)·ε
        0.3
        """
        bound, prefix = checked_bound(B), "" if self.name.startswith("bounded ") else "bounded "
        general = self._general(lambda size: Change(bound=size), (BOUND, bound))
        return self._rescanned(prefix, Change(bound=bound), self.curve.is_mirrored, general)

    def _changed(self, prefix: str, **parts: Any) -> Self:
        return replace(
            self, name=prefix + self.name, abridged=prefix + self.short_name, typed=None, written=None, **parts
        )

    def _general(self, change: Callable[..., Change], *settings: tuple[str, float]) -> GeneralForm | None:
        return (self.general or GeneralForm(self.tree)).changed(change, *settings) if self.tree else None

    def _weighted(self, prefix: str, change: Change, general: GeneralForm | None) -> Self:
        """Weights need no new scan."""
        curve = self.curve.scaled(*cast(tuple[float, float], change.own))
        return self._changed(
            prefix, curve=curve, tree=self.tree and rounded(change, 6).of_tree(self.tree), general=general
        )

    def _rescanned(self, prefix: str, change: Change, is_mirrored: bool, general: GeneralForm | None) -> Self:
        weights, applied = self.curve.factors, change
        if change.other:  # The sides are mixed, so their weights must go in first.
            own, other = (np.array([change.own, change.other]) * [weights, weights[::-1]]).tolist()
            weights, applied = (1.0, 1.0), Change(own=tuple(own), other=tuple(other))
        sides, curve = scan_sides(applied.of_sides(self.sides), is_mirrored)
        shown = self.tree and rounded(change, 15).of_tree(self.tree)
        return self._changed(prefix, sides=sides, curve=curve.scaled(*weights), tree=shown, general=general, entry=None)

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
        least = 1e-13 * self.curve.scale
        apart = t[~np.isclose(self(1, t), self(-1, -t), rtol=1e-10, atol=least)]
        if self.tree is None:
            return not apart.size
        # Far from 0, floats may round two spellings of one side apart.
        for score in apart[np.argsort(np.abs(apart))[:: apart.size // 12 + 1]].tolist():
            pos, neg = (loss_value(self.tree, self.params, label, real(label * score)) for label in (1, -1))
            if not abs(pos.value - neg.value) <= least + 1e-10 * abs(neg.value) + pos.error + neg.error:
                return False
        return True

    @property
    def proved_convex(self) -> bool:
        """Whether the formula's structure shows both sides to be convex."""
        return self.sides[0].proved_convex and (self.curve.is_mirrored or self.sides[1].proved_convex)

    @cached_property
    def text(self) -> str | None:
        """The formula as understood, or None for a callable."""
        return to_text(self.tree, head=True) if self.tree else None

    @property
    def source(self) -> str:
        """A text from which `parse` alone makes this loss again, with its parameters' values written in."""
        defaults = {name: known.default for name, known in self.entry.parameters.items()} if self.entry else {}
        if self.tree is None or (self.typed and self.typed.is_text_alone and self.params == defaults):
            return self.name
        return plainly_read(tree.with_values(self.tree, self.params))

    @cached_property
    def side_texts(self) -> tuple[str, str] | None:
        """L(+1, t) and L(−1, t), as `from_sides` reads them."""
        if self.tree is None:
            return None
        positive, negative = (to_text(side_of(self.tree, label), head=False) for label in (1, -1))
        return positive, negative

    @cached_property
    def latex(self) -> str | None:
        """The formula as LaTeX, with its left-hand side, or None for a callable. It keeps a text's own terms."""
        if self.written:
            return written_latex(self.written, self.convention)
        return to_latex(self.tree, head=True) if self.tree else None

    @cached_property
    def notes(self) -> tuple[str, ...]:
        """What is unusual about the loss, but no reason to refuse it."""
        rough = ["It computes in single precision, which is too coarse for its link. Use float64, or paste its source."]
        return (
            *self.reading_notes,
            *rough * loss_sides.is_single_precision(self.sides),
            *loss_sides.notes_on(self.curve),
        )


LossLike: TypeAlias = Loss | str


def as_loss(loss: LossLike) -> Loss:
    """The loss itself, or the one that a name or formula means."""
    return loss if isinstance(loss, Loss) else Loss.parse(loss)


def checked_threshold(threshold: float) -> float:
    """γ as a float. One that is not strictly between 0 and 1 raises InputError."""
    gamma = number(threshold, "The threshold γ")
    if not 0 < gamma < 1:
        raise InputError(f"The threshold γ must lie strictly between 0 and 1, not {gamma:g}.")
    return gamma


def checked_bound(bound: float) -> float:
    """B as a float. One that is not positive raises InputError."""
    if (size := number(bound, "The bound B", high=_LARGEST_SCORE)) < 1 / _LARGEST_SCORE:
        raise InputError(f"The bound B must be positive, and at least {1 / _LARGEST_SCORE:g}, not {size:g}.")
    return size


@remembered(128)
def _parse(typed: Typed) -> Loss:
    (params, sides, curve), node, entry, notes, meaning = read_and_scan(typed)
    title = entry.name if entry else " ; ".join(side.strip() for side in typed[:2] if side is not None)
    abridged, convention = "" if entry else meaning.reading.title or abridge(title, meaning.shown), meaning.convention
    # Code tests its options, and only the branch in use is worth showing.
    shown = settled(meaning.shown, params) if meaning.reading.is_code else meaning.shown
    written = None if (convention.is_plain and shown == meaning.shown) or typed.negative is not None else shown
    general = None
    if typed.bound is not None:
        general = GeneralForm(meaning.reading.tree).changed(lambda size: Change(bound=size), (BOUND, typed.bound))
        title, abridged, entry, written = f"bounded {title}", f"bounded {abridged or title}", None, None
    parts = MappingProxyType(params), node, entry, typed, notes, abridged, convention, written, general
    return Loss(title, sides, curve, *parts)
