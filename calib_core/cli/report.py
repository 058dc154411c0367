"""`calib report`: a loss's verdict and table."""

import argparse
import json
import sys
from pathlib import Path
from typing import Any

import numpy as np

from calib_core._util.errors import InputError, UnboundedError
from calib_core.app.runtime import pools
from calib_core.app.runtime.progress import reporting
from calib_core.app.views.derivation import blackboard
from calib_core.app.views.explorer import Explorer
from calib_core.app.views.wording import abstaining
from calib_core.app.views.wording.calibration import answer_in_words, reasoning, verdict_sentence
from calib_core.app.views.wording.probabilities import link_reasons, link_sentence
from calib_core.app.views.wording.quoting import equals
from calib_core.cli.common import add_reading_flags, loss_text, real, write_file
from calib_core.export.offline import offline_file
from calib_core.losses import catalog
from calib_core.losses.loss import Loss
from calib_core.symbolic.steps import Blackboard
from calib_core.targets.abstaining import MADE_FOR_THE_COST, USUAL_COST, abstain, checked_cost
from calib_core.targets.ranking import ranking
from calib_core.theory.calibration import Calibration, calibrate
from calib_core.theory.convexity import convexity
from calib_core.theory.links.link import link
from calib_core.theory.verdict import calibrated_threshold, unresolved

_SHARES = np.array([0, 0.01, 0.05, 0.1, 0.2, 0.25, 0.3, 0.4, 0.5, 0.6, 0.7, 0.75, 0.8, 0.9, 1])
_EXAMPLE_REGRET = 0.01


def _assignment(text: str) -> tuple[str, float]:
    name, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"write NAME=VALUE, not {text[:40]!r}")
    return name.strip(), real(value)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("loss", metavar="LOSS", help="a catalogue name, a formula in quotes, or FILE.py:NAME")
    parser.add_argument("--threshold", metavar="G", type=real, default=0.5, help="γ (default: 0.5)")
    parser.add_argument("--param", metavar="NAME=VALUE", type=_assignment, action="append", default=[])
    add_reading_flags(parser)
    parser.add_argument("--bound", metavar="B", type=real, help="allow only scores of size at most B")
    parser.add_argument("--weighted", action="store_true", help="weight the loss by cost")
    parser.add_argument("--abstain-cost", metavar="D", type=real, help=f"d (default: {USUAL_COST})")
    parser.add_argument("--exact", action="store_true", help="also derive t*, C*, H and ψ as formulas")
    parser.add_argument("--json", action="store_true", help="print JSON")
    parser.add_argument("--html", metavar="FILE", type=Path, help="write the explorer as one offline file")
    parser.add_argument("--compare", metavar="LOSS", action="append", default=[], help="another loss for --html")
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> None:
    options.loss, *options.compare = map(loss_text, [options.loss, *options.compare])
    cost = _cost_of_abstaining(options)
    try:
        loss = Loss.parse(
            options.loss, dict(options.param), options.labels, prediction=options.prediction, bound=options.bound
        )
    except UnboundedError as error:
        raise InputError(f"{error} The flag for that is --bound B.") from None
    cal = calibrate(loss.cost_weighted(options.threshold) if options.weighted else loss, options.threshold)
    if options.html:
        _write_explorer(options)
    elif options.compare:
        raise InputError("--compare goes with --html.")
    if options.json:
        facts = _facts(cal) | {key: each[1] for key, each in _other_targets(cal.loss, cost).items()}
        print(json.dumps(facts | ({"exact": _exact_facts(_derived(cal))} if options.exact else {}), indent=2))
        return
    print(_text(cal, cost), flush=True)
    if options.exact:
        print(f"\n{_derived(cal).text}")


def _cost_of_abstaining(options: argparse.Namespace) -> float:
    """The double hinge's parameter is that cost, so either one sets the other."""
    cost, entry = options.abstain_cost, catalog.find(options.loss)
    if entry and entry.name == MADE_FOR_THE_COST:
        if cost is not None:
            options.param = [("d", checked_cost(cost)), *options.param]
        elif 0 < dict(options.param).get("d", 0) < 0.5:
            cost = dict(options.param)["d"]
    return checked_cost(USUAL_COST if cost is None else cost)


def _other_targets(loss: Loss, cost: float) -> dict[str, tuple[str, dict[str, Any] | None]]:
    """For each, its line and its facts. A loss that cannot be used for one has the reason, and no facts."""

    def facts(verdict: Any) -> dict[str, Any]:
        kept = {key: value for key, value in vars(verdict).items() if key not in ("failing", "at_jump")}
        return kept | {"witness": verdict.witness and verdict.witness._asdict()}

    def abstains() -> tuple[str, dict[str, Any]]:
        found = abstain(loss, cost)
        return abstaining.short_verdict(found), {"cost": cost, "band": found.working_band} | facts(found.verdict)

    def ranks() -> tuple[str, dict[str, Any]]:
        verdict = ranking(loss).verdict
        return answer_in_words(verdict.consistent, verdict.basis), facts(verdict)

    found: dict[str, tuple[str, dict[str, Any] | None]] = {}
    for key, question, answer in (
        ("abstaining", f"Calibrated for abstaining at the cost d = {cost:g}", abstains),
        ("ranking", "Trained on pairs, consistent for the AUC", ranks),
    ):
        try:
            words, known = answer()
            found[key] = f"{question}: {words}.", known
        except InputError as error:
            found[key] = str(error), None
    return found


def _derived(cal: Calibration) -> Blackboard:
    def show(share: float, doing: str) -> None:
        if doing and sys.stderr.isatty():
            print(f"\r{doing:<50}"[:51], end="", file=sys.stderr, flush=True)

    with pools.opened(), reporting(show):
        try:
            return blackboard(cal.loss, cal.threshold)
        finally:
            show(1.0, "\r".rjust(50))


def _exact_facts(board: Blackboard) -> dict[str, Any]:
    steps = [
        {"title": step.title, "words": step.words, "lines": [line._asdict() for line in step.lines]}
        for step in board.steps
    ]
    return {"complete": board.is_complete, "remarks": board.remarks, "steps": steps, "latex": board.latex}


def _write_explorer(options: argparse.Namespace) -> None:
    view = Explorer(
        loss=options.loss,
        params=tuple(sorted(dict(options.param).items())),
        gamma=options.threshold,
        weighted=options.weighted,
        compare=tuple(options.compare),
        labels=options.labels,
        prediction=options.prediction,
        bounded=options.bound is not None,
        bound=options.bound or Explorer.bound,
    )
    view.check_fields()
    view.check()
    write_file(options.html, offline_file(view))


def _facts(cal: Calibration) -> dict[str, Any]:
    eps, verdict, found = _SHARES * cal.max_eps, cal.verdict, link(cal.loss)
    return {
        "loss": cal.loss.name,
        "formula": cal.loss.text,
        "params": dict(cal.loss.params),
        "threshold": cal.threshold,
        "calibrated": verdict.calibrated,
        "basis": verdict.basis,
        "reason": verdict.reason,
        "witness": verdict.witness and verdict.witness._asdict(),
        "calibrated_at": cal.threshold if verdict.calibrated else calibrated_threshold(cal.loss),
        "convex": convexity(cal.loss),
        "order": cal.order,
        "labels": cal.loss.convention.labels,
        "prediction": cal.loss.convention.prediction,
        "recoverable": found.recoverable,
        "proper": found.proper,
        "link": found.formula,
        "strong_properness": found.strong_properness,
        "link_basis": found.basis,
        "link_reason": found.reason,
        "notes": cal.loss.notes,
        "eps": eps.tolist(),
        "nu": cal.nu(eps).tolist(),
        "psi": cal.psi(eps).tolist(),
    }


def _text(cal: Calibration, cost: float) -> str:
    facts = _facts(cal)
    settings = [f"threshold γ = {cal.threshold:g}", *(f"{name} = {value:g}" for name, value in facts["params"].items())]
    lines = [facts["formula"], ", ".join(settings), *facts["notes"], "", verdict_sentence(cal, _EXAMPLE_REGRET)[0]]
    lines += [f"- {step}" for step in reasoning(cal)]
    if witness := cal.verdict.witness:
        lines.append(f"Witness: η = {witness.eta:.10g}, score {witness.score:.12g}.")
    if facts["calibrated"] is False and facts["calibrated_at"]:
        lines.append(f"It is calibrated at γ {equals(facts['calibrated_at'], cal.threshold)}.")
    if not unresolved(cal.loss):
        found = link(cal.loss)
        lines += ["", link_sentence(found, threshold=cal.threshold)[0]]
        lines += [f"- {step}" for step in link_reasons(found)[1:]]
        lines += ["", *(line for line, _ in _other_targets(cal.loss, cost).values())]
    standing = "undecided: do not trust these values" if unresolved(cal.loss) else "computed"
    lines += ["", f"{'ε':>8}{'ν(ε)':>14}{'ψ(ε)':>14}   ({standing})"]
    rows = zip(facts["eps"], facts["nu"], facts["psi"], strict=True)
    return "\n".join(lines + [f"{eps:8.4g}{nu:14.6g}{psi:14.6g}" for eps, nu, psi in rows])
