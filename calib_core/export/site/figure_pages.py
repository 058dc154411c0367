"""A page with figures as a document: which of its states a reader can switch among."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from html import escape

from calib_core.app.views.costs import POINTS_IN_A_DRAG, Costs
from calib_core.app.views.explorer import Explorer
from calib_core.app.views.loss_choice import LossChoice
from calib_core.app.views.panel import Panel
from calib_core.app.views.state import SEPARATOR
from calib_core.export.site.course_pages import PANEL
from calib_core.export.site.document import Document, PageOption, Variant
from calib_core.export.site.grids import Allowance

WHOLE_PAGE = Allowance(2400, 340, 4_000_000)
CALIBRATION, NOISE = "Is this loss calibrated?", "What noise does to the bound"
_COST_TABS = {"main": "The bounds compared", "guarantees": "One loss’s guarantees"}


def figure_document(title: str, variants: Sequence[Variant], more: str = "") -> Document:
    """`more` is HTML to stand under the title."""
    body = f"""<h1>{escape(title)}</h1>{more}
<div id="choices"></div><div id="formula"></div>
{PANEL}
<p class="small" data-mirror="subject"></p><p id="steps"></p>"""
    return Document(title, "explorer", body, tuple(variants))


def loss_option(view: LossChoice) -> PageOption:
    chosen = view.chosen
    return PageOption("loss", "Loss", view.course_name or chosen.name, chosen.short_name)


def variant(view: LossChoice, *options: PageOption, allowance: Allowance = WHOLE_PAGE) -> Variant:
    return Variant(Panel(view).plain(), allowance, options, view.chosen.latex or "")


def by_tab(view: LossChoice, names: dict[str, str]) -> list[Variant]:
    """The present tab comes first."""
    tabs = dict.fromkeys([view.entry("tab"), *names])
    return [variant(view.with_key("tab", tab), PageOption("tab", "Figures", tab, names[tab])) for tab in tabs]


def by_compared_loss(view: Explorer) -> Iterator[Variant]:
    """Each of the compared losses in turn is the chosen one.

    >>> [each.options[0].label for each in by_compared_loss(Explorer(compare=("ramp",)))]
    ['hinge', 'ramp']
    """
    view = replace(view, claim="")
    sources = [loss.source for loss in (view.chosen, *view.listed_losses)]
    plain = replace(view, neg="", params=(), spans=(), other_params=(), labels="auto", prediction="auto")
    for at, source in enumerate(sources):
        each = replace(plain, loss=source, compare=tuple(sources[:at] + sources[at + 1 :])) if at else view
        yield variant(each, loss_option(each))


def together_and_in_detail(view: Costs, allowance: Allowance = WHOLE_PAGE) -> list[Variant]:
    """The bounds of all compared losses, and then each loss with its guarantees."""
    view = replace(view, tab="main", n=min(view.n, POINTS_IN_A_DRAG))
    together, apart = (PageOption("tab", "Figures", *each) for each in _COST_TABS.items())
    values, labels = zip(*(loss_option(view.with_focus(loss.name))[2:] for loss in view.compared), strict=True)
    group = PageOption("losses", "Losses", SEPARATOR.join(values), ", ".join(labels))
    detailed = (replace(view.with_focus(loss.name), tab="guarantees") for loss in view.compared)
    return [
        # Without the person x, there is room for finer steps of γ and σ.
        Variant(Panel(view, None, ("gamma", "sigma")), allowance, (together, group)),
        *(variant(each, apart, loss_option(each), allowance=allowance) for each in detailed),
    ]
