"""The sentences about abstaining, shared by its page, a notebook and the command line."""

from calib_core._util.values import remembered
from calib_core.app.views.wording.calibration import BASIS, eta_range
from calib_core.app.views.wording.quoting import equals
from calib_core.figures.scene import Tone
from calib_core.targets.abstaining import Abstention, Band, abstain
from calib_core.theory.links.link import link


def band_words(band: Band, other: Band = 0.0) -> str:
    """In digits that differ from those of the `other` band: `band_words(0.5)` is "δ = 1/2"."""
    others = other if isinstance(other, tuple) else (-other, other)
    if isinstance(band, tuple):
        return f"the band from t {equals(band[0], *others)} to t {equals(band[1], *others)}"
    return f"δ {equals(band, *others)}"


def remedy(found: Abstention, draft: bool) -> str:
    """Which band works for this loss and cost, if that is known."""
    band = _by_the_link(found) if draft else None
    if band is None:
        if (band := found.working_band) is None:
            return "No band works at this cost (checked numerically)."
        if not abstain(found.loss, found.cost, band).verdict.calibrated:
            return "No band is known to work."
    middle = " around 0" * (isinstance(found.band, tuple) and not isinstance(band, tuple))
    return f"It works with {band_words(band, found.band)}{middle}."


def _by_the_link(found: Abstention) -> Band | None:
    """A link that visibly rises, with no jump, crosses each score once. That spares a frame a second verdict."""
    own, d = link(found.loss), found.cost
    if not (own.recoverable and own.increasing) or own.spikes.size:
        return None
    before, low, high, after = own.score([0.999 * d, d, 1 - d, 1 - 0.999 * d]).tolist()
    if min(low - before, after - high) < 1e-9 * (high - low):
        return None
    return -low if found.loss.is_margin else (low, high)


@remembered(64)
def verdict_sentence(found: Abstention, draft: bool = False) -> tuple[str, Tone]:
    """
    >>> import calib_core as cc
    >>> verdict_sentence(cc.abstain("logistic", 0.2))[0]
    'Calibrated for abstaining (proved): the best score abstains just where η is between d and 1 − d.'
    """
    verdict = found.verdict
    if verdict.calibrated is None:
        return f"Undecided. {verdict.reason}", "doubt"
    basis = BASIS[verdict.basis]
    if verdict.calibrated:
        return (
            f"Calibrated for abstaining ({basis}): the best score abstains just where η is between d and 1 − d.",
            "good",
        )
    start, lead, rest = " and ".join(eta_range(*span, False) for span in verdict.failing[:2]).partition("for η ")
    where = start + lead + rest.replace("for η ", "") + ", and elsewhere" * (len(verdict.failing) > 2)
    return f"Not calibrated for abstaining ({basis}): H = 0 {where}. {remedy(found, draft)}", "bad"


def short_verdict(found: Abstention) -> str:
    """Whether some band works, for a result that was left to choose its own.

    >>> [short_verdict(abstain(name, 0.25)) for name in ("squared", "hinge")]
    ['yes, with δ = 1/2 (proved)', 'no band works (checked numerically)']
    """
    verdict = found.verdict
    if verdict.calibrated:
        return f"yes, with {band_words(found.band)} ({BASIS[verdict.basis]})"
    return (
        f"no band works ({BASIS['numerical']})" if found.is_makeshift and verdict.calibrated is False else "undecided"
    )
