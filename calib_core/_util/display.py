"""What lets a result draw and show itself. `app.notebook` hands in the functions, so no import runs upward."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, ClassVar

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from numpy.typing import ArrayLike


class Showable:
    """A loss, a calibration, a cost bound, a link, or a result for three classes, abstaining or ranking."""

    plotter: ClassVar[Callable[..., Axes]]
    summariser: ClassVar[Callable[..., str]]

    def plot(
        self,
        chart: str | None = None,
        ax: Axes | None = None,
        *,
        eta: ArrayLike | None = None,
        r: float | None = None,
        **style: Any,
    ) -> Axes:
        """Draw one of this result's charts with Matplotlib.

        Parameters
        ----------
        chart : str, optional
            By default the first of those that the result has:

            - a loss: "loss"
            - a calibration: "psi", "gap", "risk", "infima", "minimizer", "loss"
            - a cost bound: "psi", "gap", "guarantees"
            - a link: "reliability", "link", "inverse", "weight", "risk", "correction"
            - three classes: "psi", "triangle"
            - abstaining: "psi", "gap", "risk", "strip"
            - ranking: "scores", "pairs", "pairwise", "classifier"
        ax : Axes, optional
            By default a new figure is made. What the axes hold already is kept.
        eta : float or array_like, optional
            An η to mark. "risk" is drawn at it, or else at 0.75. For ranking, it has the chances of three items. Not
            for a cost bound or three classes.
        r : float, optional
            A surrogate regret to mark on a cost bound's "psi".
        **style
            Properties of the main line, such as `color`, `linestyle` and `label`.

        Returns
        -------
        matplotlib.axes.Axes
            Its lines have labels, so `legend()` gives a key.

        Examples
        --------
        >>> import calib_core as cc
        >>> from matplotlib.figure import Figure
        >>> ax = Figure().subplots()
        >>> for name in ("hinge", "logistic"):
        ...     _ = cc.calibrate(name).plot("psi", ax)
        >>> ax.get_legend_handles_labels()[1]
        ['hinge', 'logistic']
        """
        return Showable.plotter(self, chart, ax, eta, r, style)

    def _repr_markdown_(self) -> str:
        return Showable.summariser(self)
