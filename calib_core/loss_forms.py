"""The losses that can be made from a loss: weighted, stretched, scaled, shifted, noisy or bounded."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike

from calib_core import loss_settings, loss_sides
from calib_core.arrays import Values, number
from calib_core.engine.infimum import LossCurve
from calib_core.errors import InputError
from calib_core.formula.rewriting import clipped
from calib_core.formula.tree import Node
from calib_core.loss_reading import scan_sides
from calib_core.loss_settings import BOUND, FLIP, FLIP_NEG, FLIP_POS, THRESHOLD, GeneralForm

_LARGEST_SCORE = 1e100


class LossForms:
    """The methods of a `Loss` that give another. They can be chained, and each acts on the result so far."""

    name: str
    sides: loss_sides.Sides
    curve: LossCurve
    tree: Node | None
    general: GeneralForm | None

    if TYPE_CHECKING:

        def __call__(self, y: ArrayLike, t: ArrayLike) -> Values: ...

        def _changed(self, prefix: str, **parts: Any) -> Self: ...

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
        return self if gamma == 0.5 else self._for_costs(gamma, 1.0, "cost-weighted ")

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
        sides, curve = scan_sides(loss_sides.stretched(self.sides, rho), symmetric=False)
        curve, shown = curve.scaled(*self.curve.factors), self.tree and loss_sides.stretched_tree(self.tree, rho)
        general = self._general(partial(loss_sides.stretched_tree, rho=rho))
        stretched = self._changed("", sides=sides, curve=curve, tree=shown, general=general, entry=None)
        return stretched._for_costs(gamma, rho, "uneven-margin ")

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
        general = self._general(partial(loss_sides.weighted_tree, pos=1 / at_zero, neg=1 / at_zero))
        return self if at_zero == 1 else self._weighted(1 / at_zero, 1 / at_zero, "", general)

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
        if cut == 0:
            return self
        shown = self.tree and loss_sides.shifted_tree(self.tree, cut)
        # A cut is chosen to suit the settings, so they cannot stay symbols beside its number.
        return self._rescanned("shifted ", loss_sides.shifted(self.sides, cut), False, self.curve.factors, shown, None)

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
        pos, neg = self.curve.factors
        sides = loss_sides.mixed(self.sides, (((1 - up) * pos, up * neg), (down * pos, (1 - down) * neg)))
        shown = self.tree and loss_sides.mixed_tree(self.tree, ((1 - up, up), (down, 1 - down)))
        rates = zip((FLIP, FLIP) if up == down else (FLIP_POS, FLIP_NEG), (up, down), strict=True)
        general, mirrored = self._general(loss_settings.flipped, *rates), self.curve.is_symmetric and up == down
        return self._rescanned("noisy-label ", sides, mirrored, (1.0, 1.0), shown, general)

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
        bound = checked_bound(B)
        sides, shown = loss_sides.bounded(self.sides, bound), self.tree and clipped(self.tree, bound)
        prefix = "" if self.name.startswith("bounded ") else "bounded "
        general = self._general(clipped, (BOUND, bound))
        return self._rescanned(prefix, sides, self.curve.is_mirrored, self.curve.factors, shown, general)

    def _general(self, change: Callable[..., Node], *settings: tuple[str, float]) -> GeneralForm | None:
        return (self.general or GeneralForm(self.tree)).changed(change, *settings) if self.tree else None

    def _rescanned(
        self,
        prefix: str,
        sides: loss_sides.Sides,
        mirrored: bool,
        weights: tuple[float, float],
        shown: Node | None,
        general: GeneralForm | None,
    ) -> Self:
        sides, curve = scan_sides(sides, mirrored)
        return self._changed(prefix, sides=sides, curve=curve.scaled(*weights), tree=shown, general=general, entry=None)

    def _for_costs(self, gamma: float, rho: float, prefix: str) -> Self:
        general = self._general(partial(loss_settings.weighted, rho=rho), (THRESHOLD, gamma))
        return self._weighted(2 * (1 - gamma), 2 * gamma / rho, prefix, general)

    def _weighted(self, pos: float, neg: float, prefix: str, general: GeneralForm | None) -> Self:
        shown = self.tree and loss_sides.weighted_tree(self.tree, pos, neg)
        return self._changed(prefix, curve=self.curve.scaled(pos, neg), tree=shown, general=general)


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
