"""Proves from its structure that a formula in t is convex.

The composition rules are tried on the whole line. Where they fail, the line is cut at a point where the
formula changes form, and each part is tried again. Convex parts make a convex whole if they meet at every
cut and the slope does not drop there.
"""

from __future__ import annotations

from fractions import Fraction

from calib_core.formula.proofs import curvature
from calib_core.formula.proofs.curvature import Facts
from calib_core.formula.proofs.intervals import ONE, REALS, Interval
from calib_core.formula.proofs.slopes import agree, enclose_slopes
from calib_core.formula.proofs.steps import Instruction, to_steps
from calib_core.formula.tree import Node

_STEP_BUDGET = 12_000  # Steps evaluated over all parts and joints before giving up.
_PASSES_PER_JOINT = 3  # Left, right and at the point.
_IDENTITY = (Fraction(0), Fraction(1), Fraction(0))


def _apply(step: Instruction, args: list[Facts], span: Interval) -> tuple[Facts | None, list[Facts]]:
    """The facts about a step, and about the functions whose sign or direction would tell more."""
    u, v = args[0], args[-1]
    match step.op:
        case "neg":
            return curvature.negative(u), []
        case "add":
            return curvature.total(u, v, span), []
        case "mul":
            scaled = any(arg.rising and arg.falling for arg in args)
            return curvature.product(u, v, span), [] if scaled else args
        case "pow":
            return curvature.raised(u, step.constant, span), args
        case "abs":
            return curvature.absolute(u), args
        case "max":
            lead = curvature.total(u, curvature.negative(v), span)
            return curvature.maximum(u, v, lead), [lead]
        case "positive":
            decided = u.sign > 0 or u.values.hi <= 0
            return curvature.constant(Fraction(u.sign > 0)) if decided else None, args
        case "floor":
            return None, []
    return curvature.applied(step.op, u), [] if step.op in ("exp", "softplus") else args


def _first_cut(deciders: list[Facts], span: Interval) -> Fraction | None:
    points = (t for u in deciders if u.quadratic for t in curvature.turning_points(u.quadratic))
    return next((t for t in points if span.lo < t < span.hi), None)


def _examine(steps: list[Instruction], span: Interval) -> tuple[Facts | None, Fraction | None]:
    """What the rules show on the open interval, and a point to cut it at to learn more."""
    facts: list[Facts | None] = []  # None for a step that may be undefined or jump.
    cuts: list[Fraction | None] = []
    for step in steps:
        used = step.args
        if step.op == "where":  # Only the branch taken counts: the other may well be undefined here.
            condition = facts[used[0]]
            source = used[0] if condition is None else used[1] if condition.values == ONE else used[2]
            facts.append(facts[source])
            cuts.append(cuts[source])
            continue
        args = [arg for position in used if (arg := facts[position]) is not None]
        result: Facts | None = None
        deciders: list[Facts] = []
        if step.op == "t":
            result = curvature.polynomial(_IDENTITY, span)
        elif step.op == "number":
            result = curvature.constant(step.constant)
        elif used and len(args) == len(used):
            result, deciders = _apply(step, args, span)
        inherited = next((cuts[position] for position in used if cuts[position] is not None), None)
        facts.append(None if result is None else curvature.settled(result))
        cuts.append(_first_cut(deciders, span) if inherited is None else inherited)
    return facts[-1], cuts[-1]


def _joins_convexly(steps: list[Instruction], t: Fraction) -> bool:
    left, right = enclose_slopes(steps, t)
    if left is None or right is None or isinstance(left.hi, float) or isinstance(right.lo, float):
        return False
    return left.hi <= right.lo or agree(left, right)


def is_convex(node: Node) -> bool:
    """True only if a formula in t alone is shown to be finite and convex on the whole line.

    False means "not established", not "not convex". Pieces may miss each other by a few ulps.
    """
    return bool(convex_pieces(node))


def convex_pieces(node: Node) -> list[Facts]:
    """The facts about each part of the line, if they show the whole to be convex; else none."""
    steps = to_steps(node)
    passes_left = max(1, _STEP_BUDGET // len(steps))
    spans, pieces = [REALS], []
    while spans and passes_left > 0:
        span = spans.pop()
        facts, cut = _examine(steps, span)
        passes_left -= 1
        if facts is not None and facts.convex:
            pieces.append(facts)
            continue
        if cut is None or not _joins_convexly(steps, cut):
            return []
        passes_left -= _PASSES_PER_JOINT
        spans += [Interval(span.lo, cut), Interval(cut, span.hi)]
    return [] if spans else pieces
