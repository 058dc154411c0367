"""The three questions about a loss's best score, in sentences for the page and the command line."""

from itertools import pairwise

import numpy as np

from calib_core._util.special import expit
from calib_core._util.values import remembered
from calib_core.app.views.wording.calibration import BASIS
from calib_core.figures.chart import in_full, shown
from calib_core.figures.scene import ShownTable, Tone
from calib_core.theory.calibration import calibrate
from calib_core.theory.links.link import Link
from calib_core.theory.verdict import Basis, unresolved


def link_sentence(link: Link, draft: bool = False, threshold: float = 0.5) -> tuple[str, Tone]:
    """Whether the loss classifies, ranks and is proper, each with its basis."""
    if doubt := unresolved(link.loss):
        return f"Undecided, so do not trust these curves. {doubt}", "doubt"
    verdict, where = calibrate(link.loss, threshold, draft=draft).verdict, f" at γ = {in_full(threshold)}"
    classifies = {True: "classifies", False: "does not classify", None: "may or may not classify"}[verdict.calibrated]
    classifies += where if threshold != 0.5 else " at γ = ½" if verdict.calibrated is False else ""
    recovery, properness = link.recovery, link.properness
    ranks = "gives η back and so ranks" if link.increasing else "gives η back without ranking in order"
    if not recovery.holds:
        ranks = f"{ranks} except within {recovery.within:.2g} of 0 or 1" if recovery.within else ""
    does_not = "may or may not" if recovery.holds is None else "does not"
    clauses = [
        (verdict.calibrated, classifies, verdict.basis),
        (bool(ranks), ranks or f"{does_not} give η back to rank by", recovery.basis),
        (properness.nearly_holds or bool(properness.holds is False and link.formula), *_properness(link)),
    ]
    first, second, third = (f"{text} ({BASIS[basis]})" for _, text, basis in clauses)
    turns = [before[0] != after[0] for before, after in pairwise(clauses)]
    name = link.loss.name
    subject = "This loss" if not link.loss.entry else f"The {name}" if name.endswith("loss") else f"The {name} loss"
    joined = f"{first}, {'but ' if turns[0] else ''}{second}, {'but' if turns[1] and not turns[0] else 'and'} {third}"
    return f"{subject} {joined}.", "good" if link.proper else "plain"


def _properness(link: Link) -> tuple[str, Basis]:
    """Papers call a loss that gives η back "proper composite", so such a loss is never just "not proper"."""
    found = link.properness
    if found.holds is None:
        return "may or may not be proper", found.basis
    if found.holds or found.within:
        return "is proper" + (f" but for an error of {found.within:.2g}" if found.within else ""), found.basis
    if not link.recovery.nearly_holds:
        return "is not proper", found.basis
    is_known = link.loss.entry and "minimizer" in link.loss.entry.closed_forms
    basis = "numerical" if link.formula and not is_known else link.basis
    if not link.formula:
        return "is proper only with a link of its own, not with the sigmoid", basis
    return f"is proper with the link {link.formula}, not with the sigmoid", basis


def link_reasons(link: Link) -> list[str]:
    """Each question, with the grounds for its answer."""
    order = "" if link.increasing or not link.recoverable else " But t* does not rise with η, so it does not rank."
    return [
        f"Does the best score's sign give the best label? {calibrate(link.loss).verdict.reason}",
        f"Does the best score give η back? {link.recovery.reason}{order}",
        f"Is σ(t*) itself η? {link.properness.reason}",
        *([f"How strongly proper is it, with its own link? {_strength(link)}"] if link.recoverable else []),
    ]


def _strength(link: Link) -> str:
    if (least := link.strong_properness) is None:
        return "The infimum of its weight function could not be confirmed."
    if least == 0:
        return "Not strongly: its weight function comes down to 0 (computed)."
    return (
        f"Its weight function has the infimum λ = {least:g} (computed), "
        "so the best score for q costs at least λ(η − q)²/2 more than that for η."
    )


@remembered(128)
def correction_table(link: Link, scores: tuple[float, ...]) -> ShownTable:
    """From a model's output to η, at these scores."""
    t = np.array(scores)
    rows = (("model's output", expit(t)), ("its score t", t), ("η (computed)", np.asarray(link.probability(t))))
    header, *rest = ((name, *map(_cell, values.tolist())) for name, values in rows)
    return ShownTable(header, tuple(rest))


def _cell(value: float) -> str:
    return "none" if np.isnan(value) else shown(round(value, 12), 4)
