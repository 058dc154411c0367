"""The reference page's table of the catalogue against every target."""

from calib_core.app.course.folder import sealable
from calib_core.app.runtime.pools import BACKGROUND
from calib_core.figures.chart import shown
from calib_core.losses.catalog import IN_GROUPS
from calib_core.targets.abstaining import USUAL_COST, abstain
from calib_core.targets.ranking import ranking
from calib_core.theory.calibration import calibrate
from calib_core.theory.links.link import link
from calib_core.three_classes.analysis import multiclass

ABOUT = f"""
Every entry is computed, with the loss's default parameters. **Bold** answers are proved, and plain ones are checked
numerically. A question mark means undecided. Three classes are by the rule *pairwise*, and abstaining is at the cost
$d = {USUAL_COST}$, with a band $\\delta$ that works. Ranking is training on pairs, judged by the AUC.
"""
_HEADER = ("Loss", "The right label", "Gives η back", "Proper", "Three classes", "Abstaining", "Ranking by pairs")


@sealable
def aims_table() -> str:
    """As Markdown. It takes several seconds, so a published app carries it with its course."""
    rows = [_HEADER, ("---",) * len(_HEADER), *(row_of(entry.name) for entry in IN_GROUPS)]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


@BACKGROUND.runs(remember=len(IN_GROUPS))
def row_of(name: str) -> tuple[str, ...]:
    """
    >>> row_of("hinge")
    ('hinge', '**yes**', '**no**', '**no**', '**no**', 'no', '**no**')
    """
    two, found, three = calibrate(name).verdict, link(name), multiclass(name, "pairwise").verdict
    band, pairs = abstain(name), ranking(name).verdict
    # One band's failure may be proved, but that no other works is only checked.
    abstains = band.verdict.calibrated, band.verdict.basis if band.verdict.calibrated else "numerical"
    return (
        name,
        _cell(two.calibrated, two.basis),
        *(_cell(each.holds, each.basis) for each in (found.recovery, found.properness)),
        _cell(three.calibrated, three.basis),
        _cell(*abstains, f"yes, δ ≈ {shown(band.cuts[1], 3)}"),
        _cell(pairs.consistent, pairs.basis),
    )


def _cell(answer: bool | None, basis: str, yes: str = "yes") -> str:
    text = {True: yes, False: "no", None: "?"}[answer]
    return f"**{text}**" if basis == "proved" else text
