"""Where a parameter's value leaves part of a formula without one, as k = 1 does in 1/(k − 1)."""

import math
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from calib_core.formula.numerics.evaluate import plain
from calib_core.formula.numerics.specialise import specialise
from calib_core.formula.tree import (
    LABEL,
    Call,
    Node,
    Number,
    Parameter,
    Variable,
    is_condition,
    parameter_names,
    walk,
    with_label,
    with_values,
)

_CLEARLY_NOT_ZERO = 1e-6


class Singularity(NamedTuple):
    """A part of a formula that holds no variable. It has no finite value, or else it is 0 and `divides`."""

    part: Node
    divides: bool


def singular_parts(tree: Node, params: Mapping[str, float]) -> list[Singularity]:
    """The smallest parts of `tree` that `params` make infinite, undefined, or a divisor of 0.

    A part in a case that the values switch off does not count.

    >>> from calib_core.formula.parse import parse_formula
    >>> [len(singular_parts(parse_formula("exp(-a)/log(b)"), {"b": b})) for b in (1, 2)]
    [1, 0]
    """
    found: list[Singularity] = []

    def is_zero(factor: Node) -> bool:
        return _value(with_values(factor, params)) == 0

    def constant(node: Node) -> float | None:
        """The node's value, or None if it has none or depends on the score."""
        if isinstance(node, Number):
            return node.value
        if not isinstance(node, Call):
            return params[node.name] if isinstance(node, Parameter) else None
        known = len(found)
        values = [constant(node.args[0])]
        if node.op == "where" and values[0] is not None:
            return constant(node.args[1 if values[0] else 2])
        values += map(constant, node.args[1:])
        factors = node.args if node.op == "mul" else node.args[:1] if node.op == "div" else ()
        if any(value == 0 and _is_switch(factor) for factor, value in zip(factors, values, strict=False)):
            del found[known:]
            return 0.0
        if node.op == "div" and values[1] in (0, None):
            zeros = [factor for factor in constant_factors(node.args[1]) if is_zero(factor)]
            found.extend(Singularity(factor, divides=True) for factor in zeros)
            if zeros:
                return None
        numbers = [value for value in values if value is not None]
        if len(numbers) < len(values):
            return None
        result = _value(Call(node.op, tuple(map(Number, numbers))))
        lost = result is not None and not math.isfinite(result)
        if lost and all(map(math.isfinite, numbers)) and parameter_names(node):
            found.append(Singularity(node, divides=False))
            return None
        return result

    for label in (1.0, -1.0) if LABEL in walk(tree) else (1.0,):
        constant(with_label(tree, label))
    return list(dict.fromkeys(found))


def constant_factors(node: Node) -> Iterator[Node]:
    """The factors of a product that hold a parameter but no variable, such as the k − 1 of 2(k − 1)a."""
    if isinstance(node, Call) and node.op in ("mul", "neg"):
        for arg in node.args:
            yield from constant_factors(arg)
    elif parameter_names(node) and not any(isinstance(part, Variable) for part in walk(node)):
        yield node


def unremarkable_values(tree: Node) -> dict[str, float]:
    """A different value between 0 and 1 for each parameter, at which nothing cancels by chance."""
    return {name: 1 / math.log(place + 4) for place, name in enumerate(sorted(parameter_names(tree)))}


def _is_switch(factor: Node) -> bool:
    """Whether this factor, when it is 0, switches off even an undefined term."""
    return is_condition(factor) or not parameter_names(factor)


@lru_cache(maxsize=1024)
def _value(node: Node) -> float | None:
    """A constant's value, or None if it only lies outside the range of floats."""
    with np.errstate(all="ignore"):
        rough = float(plain(node, np.zeros(())))
    # Precise arithmetic is slow, and is needed only to tell 0 from rounding, and a pole from overflow.
    if _CLEARLY_NOT_ZERO < abs(rough) < math.inf:
        return rough
    folded = specialise(node, 1.0, {})
    return folded.value if isinstance(folded, Number) else None
