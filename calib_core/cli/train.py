"""`calib train`: fit the linear classifier to a table, and compare it with others on held-out rows."""

from __future__ import annotations

import argparse
import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

from calib_core._util.errors import InputError
from calib_core.cli.common import add_reading_flags, loss_text, real, whole, write_file
from calib_core.losses.loss import Loss

if TYPE_CHECKING:
    from calib_core.data.table import Table
    from calib_core.training.comparison import Comparison


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", type=Path, help="a CSV or TSV file, or a workbook, with a header")
    parser.add_argument("--outcome", metavar="COL", help="the column of outcomes Z")
    parser.add_argument("--label", metavar="COL", help="a column of classes: with costs, in place of --outcome")
    parser.add_argument("--cost", metavar="COL", help="what it costs to get the row's label wrong")
    parser.add_argument(
        "--costs",
        metavar=("FP", "FN", "TP", "TN"),
        nargs=4,
        help="in place of --cost: the costs of a false positive, false negative, true positive and true negative",
    )
    parser.add_argument("--positive", metavar="CLASS", help="the label on which acting pays")
    parser.add_argument("--gamma", metavar="G", type=real, help="γ, the cost of acting on a row; needed with --outcome")
    parser.add_argument("--weight", metavar="COL", help="a column of row weights")
    parser.add_argument("--features", metavar="COL", nargs="+", action="extend", help="default: every other column")
    parser.add_argument(
        "--loss", metavar="L", default="hinge", help="a name, a formula or FILE.py:NAME (default: hinge)"
    )
    add_reading_flags(parser)
    parser.add_argument("--lambda", metavar="X", dest="lam", type=real, default=0.01, help="λ (default: 0.01)")
    parser.add_argument("--splits", metavar="N", type=whole, help="also compare held-out profit over N splits")
    parser.add_argument("--scores", metavar="FILE", type=Path, help="write each row's score and decision as CSV")
    parser.add_argument("--json", action="store_true", help="print JSON")
    reading = parser.add_argument_group("reading the file")
    reading.add_argument("--sheet", metavar="NAME", help="a workbook's sheet (default: the first with a table)")
    reading.add_argument("--decimal", metavar="MARK", help=". or , for columns whose own numbers do not show it")
    lines: dict[str, Any] = {"metavar": "N", "type": whole, "nargs": "+", "action": "extend", "default": []}
    reading.add_argument("--keep-lines", **lines, help="read these lines as data, although they look like totals")
    reading.add_argument("--skip-lines", **lines, help="leave these lines out")
    reading.add_argument("--empty-outcome", metavar="Z", type=real, help="what an empty outcome means, such as 0")
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> None:
    # scikit-learn takes a second to load, which the other commands should not wait for.
    from calib_core.data.dataset import make_dataset
    from calib_core.data.scores import scores_csv
    from calib_core.data.table import read_table
    from calib_core.training.comparison import compare_methods, profit
    from calib_core.training.linear import fit_linear

    if options.gamma is None and not options.label:
        raise InputError("Give --gamma, the cost of acting on a row.")
    loss = Loss.parse(loss_text(options.loss), labels=options.labels, prediction=options.prediction)
    keep, skip = options.keep_lines, options.skip_lines
    table = read_table(options.file, sheet=options.sheet, decimal=options.decimal, keep=keep, skip=skip)
    if options.scores and _same_file(options.scores, options.file):
        raise InputError("--scores would overwrite the data. Name another file.")
    roles = {role: getattr(options, role) for role in ("outcome", "label", "cost", "costs", "positive", "weight")}
    roles |= {"features": _features(options.features, table.columns), "missing_outcome": options.empty_outcome}
    try:
        data = make_dataset(table, gamma=options.gamma or 0.0, **roles)
    except InputError as error:
        raise InputError(f"{error}{_options_that_help(str(error), table)}") from None
    comparison = None if options.splits is None else compare_methods(data, [loss], options.lam, options.splits)
    x = data.matrix()
    fit = fit_linear(x, data.z, data.gamma, loss, options.lam, data.weight)
    scores = fit.score(x)
    facts = {
        "loss": loss.name,
        "gamma": data.gamma,
        "lambda": options.lam,
        "rows": data.z.size,
        "features": data.features,
        "objective": fit.objective,
        "profit": profit(data.z, data.gamma, scores, data.weight),
        "profit_all": profit(data.z, data.gamma, [1.0] * data.z.size, data.weight),
        "acted_on": int((scores[data.weight > 0] > 0).sum()),
        "converged": fit.converged,
        "local": fit.local,
        "notes": list(dict.fromkeys([*loss.reading_notes, *table.notes, *data.notes, *filter(None, [fit.note])])),
        "skipped": [{"line": each.line, "reason": each.reason, "text": each.text} for each in table.skipped],
        "held_out": comparison and _held_out(comparison),
    }
    if options.scores:
        write_file(
            options.scores, scores_csv(data, comparison.all_scores if comparison else {loss.name: scores}, table)
        )
    print(json.dumps(facts, indent=2) if options.json else _text(facts))


def _options_that_help(refusal: str, table: Table) -> str:
    """The package's messages name a choice. Here it is made with an option."""
    if table.doubtful:
        lines = " ".join(str(each.line) for each in table.doubtful)
        return f" Add --keep-lines {lines} or --skip-lines {lines}."
    if any(table.faults.get(name, "\0") in refusal for name in table.ambiguous):
        return " Add --decimal . or --decimal ,"
    if "count it as 0" in refusal:
        return " To count empty outcomes as 0, add --empty-outcome 0."
    return f" This is the sheet “{table.sheets[0]}”; --sheet chooses another." if len(table.sheets) > 1 else ""


def _same_file(one: Path, other: Path) -> bool:
    try:
        return one.samefile(other)
    except OSError:
        return False


def _features(given: list[str] | None, columns: tuple[str, ...]) -> list[str] | None:
    """Commas separate names too, except in the name of a column."""
    if given is None:
        return None
    return [name for text in given for name in ([text] if text in columns else text.split(",")) if name.strip()]


def _held_out(comparison: Comparison) -> list[dict[str, Any]]:
    return [
        {
            "name": method.name,
            "mean": method.mean,
            "spread": method.spread,
            "tied_with_best": method.tied_with_best,
            "profits": method.profits.tolist(),
            "notes": method.notes,
        }
        for method in comparison.methods
    ]


def _text(facts: dict[str, Any]) -> str:
    lines = [
        f"{facts['loss']}, γ = {facts['gamma']:g}, λ = {facts['lambda']:g}",
        f"Rows: {facts['rows']:,}. Features: {len(facts['features'])}.",
        *facts["notes"],
        "",
        f"Objective: {facts['objective']:.7g} ({'converged' if facts['converged'] else 'not converged'})",
        f"Profit on the training rows: {facts['profit']:,.2f}, by acting on {facts['acted_on']:,} of them",
        f"Profit from acting on everyone: {facts['profit_all']:,.2f}",
    ]
    if methods := facts["held_out"]:
        width = max(len(method["name"]) for method in methods)
        leaders = "tied for best" if sum(method["tied_with_best"] for method in methods) > 1 else "best"
        lines += ["", f"Held-out profit over {len(methods[0]['profits'])} splits, scaled to all rows (mean ± sd):"]
        for method in sorted(methods, key=lambda method: -method["mean"]):
            figures = f"{method['mean']:16,.2f} ± {method['spread']:<12,.2f}"
            lines.append(f"{method['name']:{width}}{figures} {leaders if method['tied_with_best'] else ''}".rstrip())
        lines += [f"{method['name']}: {note}" for method in methods for note in method["notes"]]
    return "\n".join(lines)
