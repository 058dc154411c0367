"""Values for the parameters that were given none: 1, unless the formula is then no loss, or the name is ε."""

import heapq
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from calib_core.formula.numerics.evaluate import evaluate
from calib_core.formula.numerics.singular import constant_factors, singular_parts
from calib_core.formula.numerics.specialise import specialise
from calib_core.formula.tree import Call, Node, Number, Parameter, Variable, parameter_names, walk

USUAL_START = 1.0
# In order of preference. 0 is left out, as it would rescue a formula by deleting part of it.
_STARTS = (USUAL_START, 2.0, 0.5, 3.0, 0.25, 4.0, 1.5, 0.75, 0.1, 10.0, 100.0, 0.01, -1.0, -0.5, -2.0)
_SCORES = np.array([-1e3, -30, -5, -2, -0.7, -0.1, 0, 0.1, 0.7, 2, 5, 30, 1e3])
# The search is bounded by the nodes that it evaluates, so that a large formula cannot make it slow.
_NODES_TO_SPEND = 30_000
_CHOICES_EACH = 20

_EPSILONS, _GUARD, _SMALL = ("eps", "epsilon"), 1e-7, 0.1

_Choice = tuple[int, ...]  # for each free parameter, its place in _STARTS


class _Flaws(NamedTuple):
    """What speaks against a choice of values, the worst first. The first two rule it out."""

    singular_parts: int = 0
    undefined: bool = False
    flat: bool = False
    rewards_mistakes: bool = False
    negative: bool = False
    negative_divisors: int = 0


def small_starts(tree: Node, fixed: Mapping[str, float]) -> Iterator[tuple[str, float, str]]:
    """For each ε that has no value: its name, a small value, and the reason for that.

    >>> from calib_core.formula.parse import parse_formula
    >>> [next(small_starts(parse_formula(text), {}))[1] for text in ("1/(a^2 + eps)", "max(0, 1 - eps - a)")]
    [1e-07, 0.1]
    """
    for name in parameter_names(tree):
        if name.lower() in _EPSILONS and name not in fixed:
            if any(_is_guarded(part, Parameter(name)) for part in _delicate_parts(tree)):
                yield name, _GUARD, "as it keeps a logarithm, a root or a divisor away from 0"
            else:
                yield name, _SMALL, "as its name suggests a small number"


def _delicate_parts(tree: Node) -> Iterator[Node]:
    """The arguments that vary with the score and must not be 0."""
    for node in walk(tree):
        match node:
            case Call("pow", (_, Number(exponent))) if exponent >= 1:
                continue
            case Call("log" | "log2" | "log10" | "logit" | "sqrt" | "pow", (part, *_)) | Call("div", (_, part)):
                if any(isinstance(leaf, Variable) for leaf in walk(part)):
                    yield part


def _is_guarded(part: Node, epsilon: Parameter) -> bool:
    """Whether ε, or its square, is a term or a limit of this part itself, and not of an exponent in it."""
    if not isinstance(part, Call) or part.op not in ("add", "sub", "max", "min", "mul", "div", "neg", "where"):
        return part in (epsilon, Call("pow", (epsilon, Number(2.0))))
    is_a_factor = part.op in ("mul", "div") and any(isinstance(leaf, Variable) for leaf in walk(part))
    return any(_is_guarded(arg, epsilon) for arg in part.args if not (is_a_factor and arg == epsilon))


def other_starts(tree: Node, fixed: Mapping[str, float], free: Sequence[str]) -> Iterator[dict[str, float]]:
    """Values for the `free` parameters, the most promising first, for a formula that fails with all of them at 1.

    They are judged at a few scores only, so the caller must still scan the loss.

    >>> from calib_core.formula.parse import parse_formula
    >>> next(other_starts(parse_formula("c*exp(-a)/(1 - q)"), {}, ["c", "q"]))
    {'c': 1.0, 'q': 0.5}
    """

    def values(choice: _Choice) -> dict[str, float]:
        return {name: _STARTS[place] for name, place in zip(free, choice, strict=True)}

    def ranked(choice: _Choice) -> tuple[_Flaws, int, int, _Choice]:
        return _flaws(tree, {**fixed, **values(choice)}), sum(map(bool, choice)), sum(choice), choice

    usual = (0,) * len(free)
    waiting, seen = [ranked(usual)], {usual}
    affordable = min(max(_NODES_TO_SPEND // sum(1 for _ in walk(tree)), len(_STARTS)), _CHOICES_EACH * len(free) ** 2)
    while waiting:
        flaws, *_, choice = waiting[0]
        # One that has flaws is offered only once its neighbours have had their turn.
        fresh = [near for near in _neighbours(choice) if near not in seen][: max(affordable - len(seen), 0)]
        if fresh and (any(flaws) or choice == usual):
            seen.update(fresh)
            for near in fresh:
                heapq.heappush(waiting, ranked(near))
            continue
        heapq.heappop(waiting)
        if choice != usual and not flaws.singular_parts and not flaws.undefined:
            yield values(choice)


def _neighbours(choice: _Choice) -> Iterator[_Choice]:
    for place in range(len(_STARTS)):
        for index in range(len(choice)):
            yield (*choice[:index], place, *choice[index + 1 :])


def _flaws(tree: Node, params: Mapping[str, float]) -> _Flaws:
    # Two negative divisors would pass the other tests, as the base ½ does in log_b(u)/(1 − q).
    divisors = (node.args[1] for node in walk(tree) if isinstance(node, Call) and node.op == "div")
    factors = [specialise(factor, 1.0, params) for divisor in divisors for factor in constant_factors(divisor)]
    negative_divisors = sum(isinstance(factor, Number) and factor.value < 0 for factor in factors)
    if singular := singular_parts(tree, params):
        return _Flaws(len(singular), negative_divisors=negative_divisors)
    by_margin = np.array([evaluate(specialise(tree, label, params), label * _SCORES) for label in (1.0, -1.0)])
    if np.isnan(by_margin).any() or not np.isfinite(by_margin).any():
        return _Flaws(undefined=True)
    return _Flaws(
        flat=bool((by_margin == by_margin[:, :1]).all()),
        rewards_mistakes=bool((by_margin[:, _SCORES == -0.7] < by_margin[:, _SCORES == 0.7]).any()),
        negative=bool((by_margin < 0).any()),
        negative_divisors=negative_divisors,
    )
