"""Surrogate losses, their calibration and their regret bounds."""

from calib_core._util.errors import InputError
from calib_core.app.notebook import explore
from calib_core.costs.bound import CostBound, cost_bound
from calib_core.costs.distributions import even_spread, low_noise
from calib_core.costs.guarantees import guarantee, guarantee_a, guarantee_b, variance_envelope, zhang_condition
from calib_core.costs.mailing import Mailing
from calib_core.costs.model import CostModel, to_label_and_cost, to_outcome
from calib_core.costs.noise import Noise, noise
from calib_core.engine.hull import biconjugate
from calib_core.losses.catalog import CATALOG
from calib_core.losses.loss import Loss
from calib_core.symbolic.result import Exact, exact
from calib_core.targets.abstaining import Abstention, abstain
from calib_core.targets.ranking import Ranking, ranking
from calib_core.theory.calibration import Calibration, calibrate
from calib_core.theory.checking_formulas import check_formula
from calib_core.theory.classifiers import stubborn_sequence
from calib_core.theory.convexity import convexity
from calib_core.theory.links.link import Link, link
from calib_core.theory.rates import low_noise_bound
from calib_core.theory.regret import Problem
from calib_core.theory.verdict import Verdict, calibrated_threshold
from calib_core.three_classes.analysis import ThreeClasses, multiclass

__all__ = [
    "CATALOG",
    "Abstention",
    "Calibration",
    "CostBound",
    "CostModel",
    "Exact",
    "InputError",
    "Link",
    "Loss",
    "Mailing",
    "Noise",
    "Problem",
    "Ranking",
    "ThreeClasses",
    "Verdict",
    "abstain",
    "biconjugate",
    "calibrate",
    "calibrated_threshold",
    "check_formula",
    "convexity",
    "cost_bound",
    "even_spread",
    "exact",
    "explore",
    "guarantee",
    "guarantee_a",
    "guarantee_b",
    "link",
    "low_noise",
    "low_noise_bound",
    "multiclass",
    "noise",
    "ranking",
    "stubborn_sequence",
    "to_label_and_cost",
    "to_outcome",
    "variance_envelope",
    "zhang_condition",
]
