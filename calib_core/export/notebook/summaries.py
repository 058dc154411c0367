"""A result as Markdown: its formula, its verdict and a small table. Every notebook can typeset that."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from calib_core.app.views.wording import abstaining, ranking, three_classes
from calib_core.app.views.wording.calibration import BASIS, verdict_sentence
from calib_core.app.views.wording.probabilities import link_sentence
from calib_core.app.views.wording.quoting import rounded_up
from calib_core.costs.bound import CostBound
from calib_core.figures.chart import in_full, shown
from calib_core.figures.ranking import USUAL_CHANCES
from calib_core.losses.loss import Loss
from calib_core.targets.abstaining import Abstention
from calib_core.targets.ranking import Ranking
from calib_core.theory.calibration import Calibration, calibrate
from calib_core.theory.links.link import Link
from calib_core.theory.verdict import unresolved
from calib_core.three_classes.analysis import ThreeClasses
from calib_core.three_classes.rules import RULES

_SHARES, _ETAS, _SCORES = (
    np.array([0.05, 0.1, 0.25, 0.5, 0.75, 1]),
    np.array([0.1, 0.25, 0.5, 0.75, 0.9]),
    np.arange(-2, 3),
)
_EXAMPLE_REGRET = 0.01


def summary(result: Any) -> str:
    loss = result if isinstance(result, Loss) else result.loss
    settings = [f"{name} = {in_full(value)}" for name, value in loss.params.items()]
    formulas = [loss.latex] if loss.latex else []
    if isinstance(result, Calibration):
        topic, eps = "Calibration", _SHARES * result.max_eps
        settings.append(f"γ = {in_full(result.threshold)}")
        sentence = verdict_sentence(result, _EXAMPLE_REGRET)[0]
        rows = {"ε": eps, "ν(ε)": result.nu(eps), "ψ(ε)": result.psi(eps)}
    elif isinstance(result, CostBound):
        topic, eps, model = "Cost bound", _SHARES * result.max_eps, result.model
        settings += [f"γ = {in_full(model.gamma)}", f"{model.noise.traits.label} noise", f"{model.h.size} points"]
        sentence, rows = _cost_sentence(result), {"regret ε": eps, "ψ**(ε)": result.psi(eps)}
    elif isinstance(result, Link):
        topic, sentence = "Link", link_sentence(result)[0]
        rows = {"η": _ETAS, "best score t*": result.score(_ETAS), "reported σ(t*)": result.reported(_ETAS)}
    elif isinstance(result, ThreeClasses):
        topic, sentence = "Three classes", three_classes.verdict_sentence(result)[0]
        settings.append(f"rule: {result.rule}")
        formulas.append(RULES[result.rule].equation)
        rows = {"ε": _SHARES, "ν(ε)": result.nu(_SHARES), "ψ(ε)": result.psi(_SHARES)}
    elif isinstance(result, Abstention):
        topic, sentence = "Abstaining", abstaining.verdict_sentence(result)[0]
        settings += [f"cost = {in_full(result.cost)}", abstaining.band_words(result.band)]
        rows = {"ε": _SHARES, "ν(ε)": result.nu(_SHARES), "ψ(ε)": result.psi(_SHARES)}
    elif isinstance(result, Ranking):
        topic, sentence = "Ranking", ranking.verdict_sentence(result)[0]
        sentence += f" {result.verdict.reason}" * (result.verdict.consistent is not None)
        rows = {"η of three items": USUAL_CHANCES, "best scores": result.minimizer(USUAL_CHANCES)}
    else:
        topic, sentence = "Loss", f"At γ = ½: {verdict_sentence(calibrate(loss), _EXAMPLE_REGRET)[0]}"
        rows = {"t": _SCORES, "L(+1, t)": loss(1, _SCORES), "L(−1, t)": loss(-1, _SCORES)}
    is_named = loss.entry or loss.tree is None
    title = f"**{topic}{': ' + _text(loss.name) if is_named else ''}**"
    title += f" ({_text(', '.join(settings))})" if settings else ""
    typeset = [f"$${formula}$$" for formula in formulas]
    return "\n\n".join([title, *typeset, *map(_text, [*loss.notes, sentence]), _table(rows)])


def _cost_sentence(bound: CostBound) -> str:
    if doubt := unresolved(bound.loss):
        return f"Undecided, so do not trust these values. {doubt}"
    verdict = calibrate(bound.loss).verdict
    standing = {True: "is calibrated", False: "is not calibrated", None: "may not be calibrated"}[verdict.calibrated]
    most = rounded_up(bound.regret_bound(_EXAMPLE_REGRET))
    promise = f"a surrogate regret of {_EXAMPLE_REGRET} means a regret of at most {most} (computed)"
    return f"The loss {standing} ({BASIS[verdict.basis]}). For these people, {promise}."


def _text(words: str) -> str:
    """As character references, signs mean nothing to Markdown, to HTML or to a typesetter."""
    escaped = re.sub(
        r"[\\`*_\[\]<>&#|~!@]|:(?=/)|(?<=www)\.", lambda sign: f"&#{ord(sign[0])};", " ".join(words.split())
    )
    return escaped.replace("$", "<span>&#36;</span>")


def _table(rows: Mapping[str, ArrayLike]) -> str:
    header, *rest = (
        " | ".join(["", _text(name), *map(shown, np.asarray(values, dtype=np.float64).tolist()), ""]).strip()
        for name, values in rows.items()
    )
    return "\n".join([header, "|:--|" + "--:|" * (header.count("|") - 2), *rest])
