"""The sentences over the training page's simulated figures."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from calib_core.app.views.wording.quoting import rounded_up
from calib_core.costs.bound import CostBound
from calib_core.costs.noise_families import Family
from calib_core.figures.chart import shown
from calib_core.figures.scene import Tone
from calib_core.theory.regret import Regrets
from calib_core.training.trials import SEEDS, LearningCurve, Trial


def linear_headline(bound: CostBound, aware: Trial, blind: Trial) -> tuple[str, Tone]:
    """What `bound` promises the model that knows the costs: "The linear hinge model has surrogate regret …"."""
    regret, surrogate = aware.regrets
    headline = (
        f"The linear {bound.loss.short_name} model has surrogate regret {shown(surrogate, 3)}, so its regret is "
        f"at most {rounded_up(bound.regret_bound(surrogate))}. In fact it is {shown(regret, 3)}."
    )
    return _with_notes(headline, {"Linear": aware, "Ignoring costs": blind})


def boosting_headline(boosted: Trial, linear: Trial, at: int, noisy: bool) -> tuple[str, Tone]:
    """Which model leads in each regret after round `at`, as in "Boosting is ahead in both regrets".

    `noisy` says whether any label is in doubt, so that there is noise to fit.
    """
    path = boosted.regrets
    by_regret, by_surrogate = map(_leader, Regrets(path.regret[at], path.surrogate[at]), linear.regrets)
    if by_regret == by_surrogate == "Neither":
        headline = "Boosting and the line are level in both regrets."
    elif by_regret == by_surrogate:
        headline = f"{by_regret} is ahead in both regrets."
    else:
        headline = f"{by_surrogate} has the lower surrogate regret, but {by_regret.lower()} has the lower regret."
    best = int(path.surrogate.argmin())
    if _leader(path.surrogate[best], path.surrogate[at]) == "Boosting":
        if best > at:
            headline += f" Boosting's surrogate regret is lowest later, at round {best}."
        else:
            headline += f" Boosting's surrogate regret was lowest at round {best}"
            headline += ": it now fits the sample's noise." if noisy else "."
    return _with_notes(headline, {"Boosting": boosted, "Linear": linear})


def curves_headline(curves: Sequence[LearningCurve], family: Family) -> tuple[str, Tone]:
    """What the learning `curves` under this noise `family` rest on: "Linear models, over 5 simulated samples …"."""
    if any(np.isnan(curve.regret).any() for curve in curves):
        return "The time limit was reached, so these curves rest on fewer seeds.", "doubt"
    if doubtful := sum(curve.doubtful_fits for curve in curves):
        return f"{doubtful} of the fits behind these curves are local optima or did not converge.", "doubt"
    basis = f"Linear models, over {SEEDS} simulated samples of each size."
    if family.is_binary:
        return f"{basis} A 0/1 outcome's noise is fixed by its mean, so both figures are the same.", "plain"
    return f"{basis} A bound can level off, since the best score need not be linear.", "plain"


def _leader(boosted: float, linear: float) -> str:
    if math.isclose(boosted, linear, rel_tol=1e-9):
        return "Neither"
    return "Boosting" if boosted < linear else "The line"


def _with_notes(headline: str, trials: Mapping[str, Trial]) -> tuple[str, Tone]:
    """A note that only one of the fits has is given under that fit's name."""
    notes = {name: trial.note for name, trial in trials.items() if trial.note}
    if not notes:
        return headline, "plain"
    if len(notes) == len(trials) and len(set(notes.values())) == 1:
        return f"{headline} {next(iter(notes.values()))}", "doubt"
    return " ".join([headline, *(f"{name}: {note}" for name, note in notes.items())]), "doubt"
