"""Whether a loss stays calibrated with three classes, and why."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from calib_core._util.arrays import Array
from calib_core.losses.loss import Loss
from calib_core.theory.calibration import calibrate
from calib_core.theory.confirmation import witnesses
from calib_core.theory.links.link import link
from calib_core.theory.verdict import Basis, unresolved
from calib_core.three_classes.coordinates import lattice
from calib_core.three_classes.least_gap import Least
from calib_core.three_classes.rules import RULES
from calib_core.three_classes.search import AUDIT_TOLERANCE, VISIBLE

if TYPE_CHECKING:
    from calib_core.three_classes.analysis import ThreeClasses

# Below this ε, only a gap that then rises like a line, and this steeply, can be told from a tiny one.
_NEAR_THE_TIE, _LEAST_SLOPE = 0.015, 0.02
# Steps from a witness, in the loss's own unit.
_STEPS = np.array([1e-4, 1e-2, 0.3])
_KNOWN = {
    ("hinge", "max"): (False, "Where no class has a majority, equal scores are best (Zhang, 2004)."),
    ("hinge", "one_vs_all"): (
        False,
        "Where no class has a majority, all three scores are −1 (Lee, Lin and Wahba, 2004).",
    ),
    ("hinge", "pairwise"): (
        False,
        "The best scores can tie a wrong class with the best one (Tewari and Bartlett, 2007).",
    ),
    ("hinge", "constrained"): (
        True,
        "The best scores put the most likely class alone on top (Lee, Lin and Wahba, 2004).",
    ),
    ("logistic", "softmax"): (True, "This is cross-entropy, whose best scores give the probabilities back."),
}


class ThreeClassWitness(NamedTuple):
    """At the distribution `p`, these `scores` are as good as any, and have the wrong class `predicted` on top.

    Classes are counted from 0 here, as places in `p`.

    Examples
    --------
    >>> import calib_core as cc
    >>> witness = cc.multiclass("hinge", "max").verdict.witness
    >>> witness.p[witness.predicted] < max(witness.p)
    True
    """

    p: tuple[float, float, float]
    scores: tuple[float, float, float]
    predicted: int


@dataclass(frozen=True)
class ThreeClassVerdict:
    """Whether H(p) > 0 wherever some class is less likely than another.

    Attributes
    ----------
    calibrated : bool or None
        None if undecided.
    basis : {"proved", "numerical", "undecided"}
        "proved" rests on a known result, or under one_vs_all on a link that is proved to rise strictly.
    reason : str
    witness : ThreeClassWitness or None
        If it is not calibrated.

    Examples
    --------
    >>> import calib_core as cc
    >>> verdict = cc.multiclass("exp(-a)", "pairwise").verdict
    >>> verdict.calibrated, verdict.basis
    (True, 'numerical')
    """

    calibrated: bool | None
    basis: Basis
    reason: str
    witness: ThreeClassWitness | None = None


def judge(three: ThreeClasses, eps: Array, least: Least) -> ThreeClassVerdict:
    """`least` has ν at `eps`, in units of the loss's scale."""
    if doubt := unresolved(three.loss) or _audit(three):
        return ThreeClassVerdict(None, "undecided", doubt)
    known = next(
        (it for (name, rule), it in _KNOWN.items() if rule == three.rule and Loss.parse(name) == three.loss), None
    )
    binary = calibrate(three.loss)
    binary_nu = np.asarray(binary.nu(eps)) / three.loss.curve.scale
    is_zero = (least.nu == 0) & (eps > 0)
    # Where even two classes have a gap too small to see, finding none shows nothing.
    is_faint = (binary_nu < VISIBLE) & ((binary_nu > 0) | (binary.verdict.calibrated is not False))
    is_sure = is_zero & ~is_faint
    by_link = _by_the_link(three) if binary.verdict.calibrated else None
    seems_to_fail = is_sure.any() and _leaves_zero_sharply(eps, least.nu)
    if seems_to_fail and _holds(three, witness := _witness(three, least.p[:, is_sure])):
        if by_link or (known and known[0]):
            return ThreeClassVerdict(None, "undecided", "Theory says that H is positive, but it cannot be told from 0.")
        at = ", ".join(f"{each:.6g}" for each in witness.p)
        reason = f"At p = ({at}), scores with class {witness.predicted + 1} on top do as well as any."
        return ThreeClassVerdict(False, "proved" if known else "numerical", known[1] if known else reason, witness)
    if known and known[0]:
        return ThreeClassVerdict(True, "proved", known[1])
    if by_link:
        return by_link
    if binary.verdict.calibrated is not True:
        return ThreeClassVerdict(
            None, "undecided", "No failure was found, but two classes may hide one too thin to see."
        )
    if is_sure.any() or is_faint[eps >= 0.25].any():
        return ThreeClassVerdict(None, "undecided", "H is so small in places that it cannot be told from 0.")
    seen = eps[(eps > 0) & ~is_faint]
    return ThreeClassVerdict(True, "numerical", f"ν is positive at {seen.size} values of ε, from {seen[0]:.2g} to 1.")


def _by_the_link(three: ThreeClasses) -> ThreeClassVerdict | None:
    """For a loss that is calibrated for two classes. Its gaps may be positive, yet far too small for any search."""
    is_covered = three.rule == "one_vs_all" or (three.rule in ("pairwise", "constrained") and three.loss.proved_convex)
    if not is_covered or not ((found := link(three.loss)).recoverable and found.increasing):
        return None
    if three.rule == "one_vs_all":
        reason = "Each class gets the best score for its own probability, and that score rises strictly with it."
        return ThreeClassVerdict(True, found.recovery.basis, reason)
    reason = "The loss is convex, and has no kink among its best scores, so they keep the classes' order (Zhang, 2004)."
    return ThreeClassVerdict(True, "numerical", reason)


def _holds(three: ThreeClasses, witness: ThreeClassWitness) -> bool:
    """Whether the witness does as well as the best scores, and as any small step toward the likeliest class."""
    if (referee := witnesses(three.loss)) is None:
        return True
    p, scores = np.array(witness.p), np.array(witness.scores)
    toward = np.eye(3)[p.argmax()] - np.eye(3)[witness.predicted]
    steps = scores + np.outer(_STEPS * three.loss.curve.score_scale, toward)
    return referee.scores_are_best(
        lambda phi, v: p[p > 0, None] * RULES[three.rule].losses(phi, v)[p > 0], scores, three.minimizer(p), steps
    )


def _leaves_zero_sharply(eps: Array, nu: Array) -> bool:
    """A true stretch of zeros ends in a corner or a bend. A gap that was only too small to see creeps up instead."""
    last = int(np.flatnonzero(nu == 0)[-1])
    if last + 2 >= eps.size:
        return True
    return bool(nu[last + 2] > (VISIBLE * 10 if eps[last] >= _NEAR_THE_TIE else _LEAST_SLOPE * eps[last + 2]))


def _witness(three: ThreeClasses, failing: Array) -> ThreeClassWitness:
    """A round distribution well inside the failing region, if there is one. In `failing`, the second class fails."""
    round_ones = lattice(20)
    round_ones = round_ones[:, (round_ones[0] > round_ones[1]) & (round_ones[0] >= round_ones[2])]
    risks = np.asarray(three.class_risks(round_ones.T))
    fails = round_ones[:, risks[:, 1] == risks.min(axis=1)]
    candidates = fails if fails.size else failing
    p = candidates[:, np.abs(candidates - np.median(candidates, axis=1, keepdims=True)).sum(axis=0).argmin()]
    return ThreeClassWitness(tuple(p.tolist()), tuple(three.class_minimizers(p)[1].tolist()), 1)


def _audit(three: ThreeClasses) -> str | None:
    """Holds the search against the rule's definition, at scores that owe nothing to the scan."""
    curve, rng = three.loss.curve, np.random.default_rng(0)
    p = 0.97 * lattice(6).T + [0.004, 0.011, 0.015]
    sizes = np.append(np.geomspace(0.1, 30, 11) * curve.score_scale, 1.0)[:, None, None]
    scores = (sizes * rng.normal(size=(sizes.size, 250, 3))).reshape(-1, 3)
    scores[::2, 1] = scores[::2, 0]
    if three.rule == "constrained":
        scores -= scores.mean(axis=1, keepdims=True)
    least, allowed = np.asarray(three.class_risks(p)), AUDIT_TOLERANCE * curve.scale + 8 * curve.rounding
    with np.errstate(over="ignore"):
        risks = p @ np.asarray(three.losses(scores)).T
    tops = scores == scores.max(axis=1, keepdims=True)
    if any((risks[:, tops[:, k]].min(axis=1) < least[:, k] - allowed).any() for k in range(3)):
        return "A check against the loss itself failed: some scores do better than the least risk that was found."
    return None
