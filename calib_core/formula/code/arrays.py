"""The functions and methods of array libraries that a blackboard does not have, each with its real arguments.

An argument called `at` is the place of the call. One that is annotated `Ignored` changes nothing for one example.
"""

import re
from collections.abc import Callable
from functools import partial, reduce
from typing import Any

import numpy as np

from calib_core.formula.code.batch import reduced, selected
from calib_core.formula.code.values import (
    BATCH_SIZE,
    CouplingError,
    Dotted,
    Held,
    Scalar,
    Shape,
    UnreadableError,
    condition,
    marked,
    needed,
    number,
    scalar,
)
from calib_core.formula.reading.cases import UNDEFINED
from calib_core.formula.reading.functions import FUNCTIONS, LIBRARY_SIGN
from calib_core.formula.terms import Term, term
from calib_core.formula.tree import Number, is_condition

Ignored = object
# From here on, PyTorch's softplus differs from the true one by less than 3e-9.
_USUAL_THRESHOLD = 20
_INTEGERS = re.compile(r"(?i)u?int\d*(?:tensor)?|(?:long|short|byte)(?:tensor)?")


def shared(name: str, *arguments: Term | None) -> Term:
    """A function that the notation has too."""
    return Term(FUNCTIONS[name].lower(*(argument and argument.node for argument in arguments)))


def cast(x: Held, *types: Ignored, at: int) -> Held:
    """A type may stand among devices and flags, and only whole numbers and truth values change anything."""
    names = [each.path[-1] if isinstance(each, Dotted) else each for each in types if isinstance(each, Dotted | str)]
    if isinstance(needed(x), str):
        return scalar(float(x)) if re.fullmatch(r"[-+]?(?:inf|\d+\.?\d*(?:e[-+]?\d+)?)", x) else number(x)
    if isinstance(x, tuple):
        return cast(x[0], *types, at=at) if len(x) == 1 else tuple(cast(each, *types, at=at) for each in x)
    x = x if isinstance(x, Term) and not isinstance(x, Scalar) else number(x)
    if is_condition(x.node) or x.node == BATCH_SIZE:
        return x
    if any(name.lower().startswith("bool") for name in names):
        return condition(x)
    return marked("integer", x, at) if any(map(_INTEGERS.fullmatch, names)) else x


def _cast_to(name: str) -> Callable[..., Held]:
    def converted(x: Held, *, at: int) -> Held:
        return cast(x, name, at=at)

    return converted


def _copy(x: Held, *types: Ignored, at: int) -> Held:
    copied = cast(x, *types, at=at)
    return copied if isinstance(copied, tuple) else number(copied)


def _rearranged(x: Held, *_: Ignored, **__: Ignored) -> Held:
    return needed(x)


def stopped(x: Held, *, at: int) -> Held:
    """A value through which no gradient flows."""
    if not isinstance(needed(x), Term) or isinstance(x, Scalar) or is_condition(x.node):
        return x
    return marked("stopped", x, at)


def _filled(value: Held) -> Callable[..., Held]:
    def array(like: Ignored = None, *sizes_or_type: Ignored, shape: Ignored = None, size: Ignored = None) -> Term:
        return Term(value)

    return array


def _full(shape: Ignored, fill_value: Term, *types: Ignored, at: int) -> Held:
    return cast(fill_value, *types, at=at)


def _reduction(mark: str) -> Callable[..., Held]:
    def reduction(x: Held, axis: Ignored = None, keepdims: Ignored = None, *, at: int) -> Term:
        if isinstance(x, tuple) and len(x) > 1:
            total = reduce(Term.__add__, map(number, x))
            return total if mark == "sum" else total / len(x)
        # Along any axis but the batch's, one example has one value.
        is_of_the_batch = axis is None or (isinstance(axis, Scalar) and axis.value == 0)
        if mark == "sum" and not is_of_the_batch:
            return reduced(mark, number(x), at) / Term(BATCH_SIZE)
        return reduced(mark, number(x), at)

    return reduction


def _average(x: Term, axis: Ignored = None, weights: Term | None = None, *, at: int) -> Term:
    return reduced("mean", x, at) if weights is None else reduced("sum", weights * x, at) / reduced("sum", weights, at)


def dot(x: Term, other: Term, *, at: int) -> Term:
    return marked("product", x * other, at)


def extreme(name: str, family: str, x: Held, *others: Held, axis: Ignored = None) -> Term:
    """Python's max takes values. A library's takes an array and an axis, though PyTorch's also takes two arrays."""
    if isinstance(x, tuple):
        return shared(name, *map(number, x))
    if not others:
        raise CouplingError(f"{name} of a whole array is taken")
    is_axis = isinstance(others[0], Scalar) and isinstance(others[0].node, Number) and isinstance(others[0].value, int)
    if family not in ("", "math") and (is_axis or family not in ("torch", "method")):
        second = f"the {others[0].value} is" if is_axis else "the second argument is"
        advice = f"clamp(x, {'min' if name == 'max' else 'max'}=0)" if family in ("torch", "method") else f"{name}imum"
        raise UnreadableError(f"In this {name}, {second} an axis, and not a value to compare with. Use {advice}.")
    return shared(name, *map(number, (x, *others)))


def _where(condition_: Held, x: Term | None = None, other: Term | None = None) -> Held:
    if x is None and other is None:  # The places where it holds, which serve as a mask.
        return (condition(condition_),)
    return term("where", condition(condition_), number(x), number(other))


def _select(condlist: Held, choicelist: Held, default: Term | None = None) -> Term:
    if default is not None and not isinstance(condlist, tuple):  # JAX's lax.select.
        return number(_where(condlist, number(choicelist), default))
    if not isinstance(condlist, tuple) or not isinstance(choicelist, tuple) or len(condlist) != len(choicelist):
        raise UnreadableError("select needs a list of conditions, and a list of as many values.")
    cases = zip(condlist[::-1], choicelist[::-1], strict=True)
    return reduce(lambda rest, case: _where(case[0], number(case[1]), rest), cases, default or number(False))


def _softplus(x: Term, beta: Term | None = None, threshold: Term | None = None) -> Term:
    smooth = shared("softplus", x, beta)
    if threshold is None or (isinstance(threshold.node, Number) and threshold.node.value >= _USUAL_THRESHOLD):
        return smooth
    return term("where", (beta * x if beta else x) > threshold, x, smooth)


def _logit(x: Term, eps: Term | None = None) -> Term:
    return term("logit", shared("clip", x, eps, 1 - eps) if eps else x)


def _log_sum_exp(x: Held, axis: Ignored = None) -> Term:
    if not isinstance(x, tuple):
        raise CouplingError("logsumexp of a whole array is taken")
    return shared("logsumexp", *map(number, x))


def by_label(values: Held, label: Held) -> Term:
    """One of two values, such as class weights, looked up by a label of 0 or 1."""
    if not isinstance(values, tuple) or len(values) != 2:
        raise NotImplementedError
    return term("where", term("eq", number(label), 0), number(values[0]), number(values[1]))


def _gather(x: Held, axis: Held = None, index: Held = None) -> Term:
    """PyTorch's takes an axis before the index."""
    return by_label(x, axis if index is None else index)


def _float_limits(family: str, kind: Ignored = None) -> dict[str, Held]:
    name = kind.path[-1] if isinstance(kind, Dotted) else kind if isinstance(kind, str) else ""
    is_double = name in ("float64", "double") or (family == "numpy" and name != "float32")
    limits = np.finfo(np.float64 if is_double else np.float32)
    return {name: scalar(float(getattr(limits, name))) for name in ("eps", "tiny", "max", "min", "resolution")}


def _size(x: Ignored, axis: Ignored = None) -> Held:
    return Shape() if axis is None else Term(BATCH_SIZE)


def _length(x: Held) -> Term:
    if isinstance(x, Shape):
        raise UnreadableError("The loss depends on the shape of an array here, which the code does not give.")
    return scalar(len(x)) if isinstance(x, tuple | str | dict) else Term(BATCH_SIZE)


_TABLE: dict[str, Callable[..., Any]] = {
    "to type cast astype asarray asanyarray as_tensor convert_to_tensor from_numpy constant Variable Parameter": cast,
    "tensor Tensor array FloatTensor DoubleTensor variable clone copy identity": _copy,
    "new_tensor": lambda like, x: x,
    **{
        name: _cast_to(name) for name in ("float", "double", "half", "float32", "float64", "to_float", "cast_to_floatx")
    },
    **{name: _cast_to(name) for name in ("int", "long", "int32", "int64", "byte", "bool", "LongTensor")},
    "view view_as reshape reshape_as flatten batch_flatten ravel squeeze unsqueeze expand_dims expand expand_as "
    "broadcast_to atleast_1d atleast_2d transpose permute contiguous type_as cuda cpu numpy item requires_grad_ "
    "t repeat tile ensure_shape check_numerics": _rearranged,
    "detach stop_gradient": stopped,
    "zeros zeros_like new_zeros zero": _filled(Number(0.0)),
    "ones ones_like new_ones": _filled(Number(1.0)),
    "empty empty_like": _filled(UNDEFINED),
    "full full_like fill": _full,
    "mean reduce_mean nanmean": _reduction("mean"),
    "sum reduce_sum nansum": _reduction("sum"),
    "average": _average,
    "dot matmul mm inner": dot,
    "where switch": _where,
    "select": _select,
    "masked_fill": lambda x, mask, value: _where(mask, number(value), number(x)),
    "masked_select boolean_mask": lambda x, mask: selected(number(x), condition(mask)),
    "gather take": _gather,
    "softplus": _softplus,
    "logit": _logit,
    "logsumexp": _log_sum_exp,
    "sign sgn": lambda x: Term(LIBRARY_SIGN.lower(number(x).node)),
    "lerp": lambda x, end, weight: number(x) + number(weight) * (number(end) - number(x)),
    "xlog1py": lambda x, other: number(x) * term("log1p", number(other)),
    "squared_difference": lambda x, other: (number(x) - number(other)) ** 2,
    "logical_and": lambda x, other: term("and", condition(x), condition(other)),
    "logical_or": lambda x, other: term("or", condition(x), condition(other)),
    "logical_not": lambda x: term("not", condition(x)),
    "shape int_shape": lambda x: Shape(),
    "size": _size,
    "len numel nelement": _length,
    "floatx": lambda: "float32",
}
ARRAY_FUNCTIONS = {name: function for names, function in _TABLE.items() for name in names.split()}
# These take the library's family first.
BY_FAMILY: dict[str, Callable[..., Any]] = {
    **{name: partial(extreme, name[-3:]) for name in ("max", "min", "amax", "amin", "reduce_max", "reduce_min")},
    "finfo": _float_limits,
}
