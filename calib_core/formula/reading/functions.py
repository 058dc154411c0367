"""The functions that a formula may call, each lowered to the operations of the tree."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial, reduce

from calib_core._util.errors import InputError
from calib_core.formula.operations import OPERATIONS
from calib_core.formula.reading.library_losses import LIBRARY_LOSSES
from calib_core.formula.reading.tokens import Token
from calib_core.formula.tree import LABEL, Call, Node, Number, Parameter, call, is_condition

ZERO, HALF, ONE, TWO = Number(0.0), Number(0.5), Number(1.0), Number(2.0)

# Marks a mean or a sum over examples until `review` has checked that it is outermost.
REDUCTION = "reduction"
# Options of array libraries that leave each example's value as it is.
IGNORED_KEYWORDS = ("dtype", "device", "axis", "dim", "keepdim", "keepdims", "inplace", "reduction")
KEYWORD_SYNONYMS = {
    **dict.fromkeys(("a_min", "min_val", "min_value", "clip_value_min"), "min"),
    **dict.fromkeys(("a_max", "max_val", "max_value", "clip_value_max"), "max"),
    **dict.fromkeys(("input", "inputs", "features", "logits", "output", "y_pred"), "x"),
    **dict.fromkeys(("targets", "labels", "y_true"), "target"),
    "negative_slope": "alpha",
}


@dataclass(frozen=True)
class Function:
    arguments: str  # names in order; "?" marks an optional one, and "..." stands for two or more values
    lower: Callable[..., Node]


def condition(node: Node) -> Node:
    """Libraries disagree on the truth of a number, so only comparisons may be tested."""
    if isinstance(node, Call) and node.op == "mul" and all(map(is_condition, node.args)):
        return call("and", *node.args)
    if node == LABEL:  # This makes sense only for labels 0 and 1.
        return call("ne", node, ZERO)
    if not is_condition(node):
        raise InputError("A condition is needed here, such as a <= 0 or y == 1.")
    return node


def negate(x: Node) -> Node:
    return Number(-x.value or 0.0) if isinstance(x, Number) else call("neg", x)


def power(base: Node, exponent: Node) -> Node:
    return call("exp", exponent) if base == Number(math.e) else call("pow", base, exponent)


def logarithm(x: Node, base: Node | None = None) -> Node:
    if base is None or base == Number(math.e):
        return call("log", x)
    if not isinstance(base, Number | Parameter):
        raise InputError("The base of a logarithm must be a number or a parameter: log(x, 2) or log_2(x).")
    if base in (TWO, Number(10.0)):
        return call("log2" if base == TWO else "log10", x)
    return call("div", call("log", x), call("log", base))


def binomial(n: Node, k: Node) -> Node:
    orders = call("mul", call("factorial", k), call("factorial", call("sub", n, k)))
    return call("div", call("factorial", n), orders)


def _clip(x: Node, low: Node | None = None, high: Node | None = None) -> Node:
    if low is None and high is None:
        raise InputError("Clipping needs a lower or an upper limit, as in clip(x, 0, None).")
    x = x if low is None else call("max", low, x)
    return x if high is None else call("min", high, x)


def _softplus(x: Node, beta: Node | None = None) -> Node:
    return call("softplus", x) if beta is None else call("div", call("softplus", call("mul", beta, x)), beta)


def _log_sum_exp(*terms: Node) -> Node:
    return call("log", reduce(partial(call, "add"), (ONE if x == ZERO else call("exp", x) for x in terms)))


def _normal_tail(x: Node) -> Node:
    return call("mul", HALF, call("erfc", call("div", x, call("sqrt", TWO))))


def _where(test: Node, value: Node, otherwise: Node) -> Node:
    return call("where", condition(test), value, otherwise)


def _select(tests: Node | tuple[Node, ...], values: Node | tuple[Node, ...], default: Node | None) -> Node:
    tests, values = (items if isinstance(items, tuple) else (items,) for items in (tests, values))
    if len(tests) != len(values):
        raise InputError("There must be as many values as conditions.")
    node = default or ZERO
    for test, value in zip(reversed(tests), reversed(values), strict=True):
        node = _where(test, value, node)
    return node


def _heaviside(x: Node, at_zero: Node) -> Node:
    return call("where", call("eq", x, ZERO), at_zero, call("gt", x, ZERO))


def _leaky_relu(x: Node, slope: Node | None = None) -> Node:
    if slope is None:
        raise InputError("Libraries differ on the slope of leaky_relu. Give it: leaky_relu(x, 0.01).")
    return call("where", call("gt", x, ZERO), x, call("mul", slope, x))


def _elu(x: Node, scale: Node | None = None) -> Node:
    return call("where", call("gt", x, ZERO), x, call("mul", scale or ONE, call("expm1", x)))


def _whole_number(x: Node) -> Node:
    if not is_condition(x):
        raise InputError("Only a condition can be converted to a whole number. Use floor or ceil to round.")
    return x


def _cast(x: Node, data_type: object) -> Node:
    keeps_value = isinstance(data_type, Token) and re.search("float|double|dtype", data_type.text)
    return x if keeps_value else _whole_number(x)


def _direct(op: str, arity: int = 1) -> Function:
    return Function("x" if arity == 1 else "x other", partial(call, op))


def _logical(op: str) -> Function:
    return Function("x other", lambda x, other: call(op, condition(x), condition(other)))


_TABLE = {
    **{each.spellings: _direct(each.name, each.arity) for each in OPERATIONS.values()},
    "neg negative": Function("x", negate),
    "log": Function("x base?", logarithm),
    "tan": Function("x", lambda x: call("div", call("sin", x), call("cos", x))),
    "sech": Function("x", lambda x: call("div", ONE, call("cosh", x))),
    "sec": Function("x", lambda x: call("div", ONE, call("cos", x))),
    "csc": Function("x", lambda x: call("div", ONE, call("sin", x))),
    "cot": Function("x", lambda x: call("div", call("cos", x), call("sin", x))),
    "csch": Function("x", lambda x: call("div", ONE, call("sinh", x))),
    "coth": Function("x", lambda x: call("div", ONE, call("tanh", x))),
    "acoth arcoth arccoth": Function("x", lambda x: call("atanh", call("div", ONE, x))),
    "asech arsech arcsech": Function("x", lambda x: call("acosh", call("div", ONE, x))),
    "exp2": Function("x", partial(call, "pow", TWO)),
    "square": Function("x", lambda x: call("pow", x, TWO)),
    "reciprocal": Function("x", partial(call, "div", ONE)),
    "rsqrt": Function("x", lambda x: call("div", ONE, call("sqrt", x))),
    "hypot": Function("x other", lambda x, y: call("sqrt", call("add", power(x, TWO), power(y, TWO)))),
    "pow power float_power": Function("x exponent", power),
    "max maximum fmax": Function("...", lambda *values: reduce(partial(call, "max"), values)),
    "min minimum fmin": Function("...", lambda *values: reduce(partial(call, "min"), values)),
    "relu": Function("x", partial(call, "max", ZERO)),
    "relu6": Function("x", lambda x: _clip(x, ZERO, Number(6.0))),
    "leaky_relu": Function("x alpha?", _leaky_relu),
    "elu": Function("x alpha?", _elu),
    "clip clamp clip_by_value": Function("x min? max?", _clip),
    "clamp_min": Function("x min", _clip),
    "clamp_max": Function("x max", lambda x, high: _clip(x, None, high)),
    "hardtanh": Function("x min? max?", lambda x, low, high: _clip(x, low or negate(ONE), high or ONE)),
    "softplus": Function("x beta?", _softplus),
    "softsign soft_sign": Function("x", lambda x: call("div", x, call("add", ONE, call("abs", x)))),
    "logsigmoid log_sigmoid log_expit": Function("x", lambda x: negate(_softplus(negate(x)))),
    "soft_margin_loss": Function("x target", lambda x, target: _softplus(negate(call("mul", target, x)))),
    "logaddexp": Function("x other", _log_sum_exp),
    "logaddexp2": Function("x other", lambda x, y: call("log2", call("add", power(TWO, x), power(TWO, y)))),
    "logsumexp": Function("...", _log_sum_exp),
    "norm_cdf ndtr": Function("x", lambda x: _normal_tail(negate(x))),
    "norm_sf": Function("x", _normal_tail),
    "norm_logsf": Function("x", lambda x: call("log_ndtr", negate(x))),
    "norm_ppf": _direct("ndtri"),
    "norm_isf": Function("x", lambda x: negate(call("ndtri", x))),
    "erfcinv": Function("x", lambda x: call("div", negate(call("ndtri", call("mul", HALF, x))), call("sqrt", TWO))),
    "where": Function("condition x other", _where),
    "select": Function("condlist choicelist default?", _select),
    "indicator ind": Function("condition", condition),
    "heaviside": Function("x values", _heaviside),
    "logical_and": _logical("and"),
    "logical_or": _logical("or"),
    "logical_not": Function("x", lambda x: call("not", condition(x))),
    "zeros_like": Function("x", lambda _: ZERO),
    "ones_like": Function("x", lambda _: ONE),
    "full_like": Function("x fill_value", lambda _, value: value),
    "float double float32 float64 tensor as_tensor constant array asarray": Function("x", lambda x: x),
    "squeeze unsqueeze flatten ravel": Function("x dim?", lambda x, _: x),
    "int long": Function("x", _whole_number),
    "astype cast to type": Function("x type?", _cast),
    "mean sum reduce_mean reduce_sum": _direct(REDUCTION),
    **{names: Function(*row) for names, row in LIBRARY_LOSSES.items()},
}
FUNCTIONS = {name: function for names, function in _TABLE.items() for name in names.split()}
# Functions only before a bracket. Elsewhere logit is the score, and the others are parameters.
BEFORE_A_BRACKET = {
    "logit": _direct("logit"),
    "probit": _direct("ndtri"),
    "Gamma": Function("x", lambda x: call("factorial", call("sub", x, ONE))),
    **dict.fromkeys(("binom", "comb"), Function("n k", binomial)),
}
CALLABLE = FUNCTIONS | BEFORE_A_BRACKET
# The sign of NumPy and PyTorch, which is 0 at 0.
LIBRARY_SIGN = Function("x", lambda x: call("sub", call("gt", x, ZERO), call("lt", x, ZERO)))

# On a blackboard these take their argument without brackets, as in ln 2.
BRACKETS_OPTIONAL = frozenset(
    {
        "tan",
        "sech",
        "sec",
        "csc",
        "cot",
        "csch",
        "coth",
        *(name for each in OPERATIONS.values() if each.bare for name in each.spellings.split()),
    }
)
# f^{-1} names the inverse function.
INVERSES = {
    **{each.name: each.inverse for each in OPERATIONS.values() if each.inverse},
    **{"tan": "atan", "erfc": "erfcinv", "probit": "norm_cdf"},
    **dict.fromkeys(("sigmoid", "expit"), "logit"),
    **dict.fromkeys(("norm_cdf", "ndtr"), "ndtri"),
}
