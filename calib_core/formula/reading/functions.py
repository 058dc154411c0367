"""The functions that a formula may call, each lowered to the operations of the tree."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial, reduce

from calib_core._util.errors import InputError
from calib_core.formula.operations import OPERATIONS
from calib_core.formula.reading.tokens import Token
from calib_core.formula.tree import LABEL, Call, Node, Number, Parameter, call, is_condition

ZERO, HALF, ONE, TWO = Number(0.0), Number(0.5), Number(1.0), Number(2.0)

# Marks a mean or a sum over examples until `review` has checked that it is outermost.
REDUCTION = "reduction"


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
        raise InputError("Clipping needs a lower or an upper limit, as in clip(x, 0, 1).")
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


def _heaviside(x: Node, at_zero: Node) -> Node:
    return call("where", call("eq", x, ZERO), at_zero, call("gt", x, ZERO))


def _leaky_relu(x: Node, slope: Node | None = None) -> Node:
    if slope is None:
        raise InputError("Libraries differ on the slope of leaky_relu. Give it: leaky_relu(x, 0.01).")
    return call("where", call("gt", x, ZERO), x, call("mul", slope, x))


def _elu(x: Node, scale: Node | None = None) -> Node:
    return call("where", call("gt", x, ZERO), x, call("mul", scale or ONE, call("expm1", x)))


def _direct(op: str, arity: int = 1) -> Function:
    return Function("x" if arity == 1 else "x other", partial(call, op))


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
    "indicator ind": Function("condition", condition),
    "heaviside": Function("x values", _heaviside),
    "xlogy": Function("x other", lambda x, other: call("mul", x, call("log", other))),
    "mean sum": _direct(REDUCTION),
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


def applied(name: Token, arguments: Sequence[Node]) -> Node:
    """The call of a function in a formula."""
    function = LIBRARY_SIGN if name.library and name.text in ("sign", "sgn") else CALLABLE[name.text]
    slots = function.arguments.split()
    usage = f"Write {name.text}({', '.join(slots).replace('?', '')})."
    if name.library and name.text in ("max", "min"):
        raise name.refusal(f"A library's {name.text} takes an axis. Write {name.text}(u, v), with no module.")
    if slots == ["..."]:
        slots = ["x"] * max(len(arguments), 2)
        usage = f"{name.text} takes two or more values, as in {name.text}(0, 1 - a)."
    if len(arguments) > len(slots):
        raise name.refusal(f"{name.text} has too many arguments. {usage} Decimals take a point, as in 0.5.")
    if not all(slot.endswith("?") for slot in slots[len(arguments) :]):
        raise name.refusal(f"{name.text} has too few arguments. {usage}")
    try:
        return function.lower(*arguments, *[None] * (len(slots) - len(arguments)))
    except InputError as error:
        raise name.refusal(f"In {name.text}: {error}") from None
