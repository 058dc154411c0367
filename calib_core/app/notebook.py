"""Calib in a notebook: the live panel of any page, and each result's plot and display. Each loads on first use."""

from __future__ import annotations

import re
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from calib_core._util.display import Showable
from calib_core._util.errors import InputError
from calib_core.losses.loss import Loss
from calib_core.targets.abstaining import Abstention
from calib_core.targets.ranking import Ranking
from calib_core.theory.calibration import Calibration
from calib_core.theory.links.link import Link
from calib_core.three_classes.analysis import ThreeClasses

if TYPE_CHECKING:
    from calib_core.app.views.panel import View
    from calib_core.export.notebook.widget import LivePanel

_ADDRESS = re.compile(r"\s*(?:https?://|[/?]|[\w.-]+:\d+/|[a-z]+\?[\w.]+=)")


def _plot(*arguments: Any) -> Any:
    from calib_core.export.notebook.plotting import plot

    return plot(*arguments)


def _summary(result: Any) -> str:
    from calib_core.export.notebook.summaries import summary

    return summary(result)


Showable.plotter, Showable.summariser = _plot, _summary


def explore(
    what: Loss | Calibration | Link | ThreeClasses | Abstention | Ranking | str = "hinge", **settings: Any
) -> LivePanel:
    """The app's live panel as a notebook widget. It needs no server, but the extra `calib[notebook]`.

    Parameters
    ----------
    what : Loss, Calibration, Link, ThreeClasses, Abstention, Ranking or str, default "hinge"
        A loss, a name or a formula opens the explorer, and a calibration opens it at its threshold. A link opens the
        probabilities page, and a result of `multiclass`, `abstain` or `ranking` its own. An address from the app, or
        its end such as "/costs?sigma=2", opens that page.
    **settings
        The page's URL keys, or the loss's parameters, as for the result's `update`.

    Returns
    -------
    LivePanel
        Its `state`, `values`, `loss` and `link` follow the sliders.

    Examples
    --------
    >>> import calib_core as cc
    >>> cc.explore("exp(-k*a)", eta=0.6).values
    {'eta': 0.6, 't': -0.5, 'gamma': 0.5, 'p.k': 1.0}
    >>> cc.explore("/costs?sigma=2").state["noise"]
    'gaussian'
    """
    try:
        from calib_core.export.notebook.widget import LivePanel
    except ModuleNotFoundError as error:
        if error.name not in ("anywidget", "traitlets"):
            raise
        raise ModuleNotFoundError(
            "explore needs anywidget. Install it with: pip install anywidget", name=error.name
        ) from None
    from calib_core.app.navigation.sitemap import address_of

    panel = LivePanel(_view_of(what), address_of)
    if settings:
        panel.update(**settings)
    return panel


def _view_of(what: Loss | Calibration | Link | ThreeClasses | Abstention | Ranking | str) -> View:
    from calib_core.app.navigation.sitemap import VIEWS
    from calib_core.app.views.abstaining import Abstaining
    from calib_core.app.views.addresses import view_at
    from calib_core.app.views.classes import Classes
    from calib_core.app.views.explorer import Explorer
    from calib_core.app.views.probabilities import Probabilities
    from calib_core.app.views.ranking import ThreeItems

    if isinstance(what, str):
        if not _ADDRESS.match(what):
            return Explorer().with_loss(what)
        return replace(view_at(what, VIEWS), lecture=False, slide=0, hide=False)
    if isinstance(what, Calibration):
        return Explorer(gamma=what.threshold).holding(what.loss)
    if isinstance(what, Link):
        return Probabilities().holding(what.loss)
    if isinstance(what, ThreeClasses):
        return Classes(rule=what.rule).holding(what.loss)
    if isinstance(what, Abstention):
        low, high = what.cuts
        return Abstaining(cost=what.cost, band=(high - low) / 2, centre=(low + high) / 2).holding(what.loss)
    if isinstance(what, Ranking):
        return ThreeItems().holding(what.loss)
    if isinstance(what, Loss):
        return Explorer().holding(what)
    advice = "Wrap a function with Loss.from_margin." if callable(what) else 'For costs, give an address: "/costs".'
    raise InputError(f"explore takes a loss, a result for one, or an address. {advice}")
