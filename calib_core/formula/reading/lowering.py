"""From the syntax tree to a formula, one grammar rule at a time. Lark calls these bottom-up, without recursion."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial, reduce
from typing import Any

import lark

from calib_core._util.errors import InputError
from calib_core.formula.reading.cases import chain
from calib_core.formula.reading.functions import INVERSES, ONE, ZERO, applied, binomial, condition, negate, power
from calib_core.formula.reading.phrases import (
    Ending,
    Group,
    Phrase,
    Value,
    check_juxtaposition,
    check_operator,
)
from calib_core.formula.reading.tokens import Token
from calib_core.formula.tree import Call, Node, Number, Parameter, call

_COMPARISONS = {"<": "lt", "<=": "le", ">": "gt", ">=": "ge", "=": "eq", "==": "eq", "!=": "ne"}
_FENCES = {"⌊": "floor", "⌈": "ceil"}

_Script = tuple[Token, Node]
_Row = tuple[Value, Value | None]


class Carrier(lark.Token):
    """Takes one of our tokens through Lark's parser."""

    carried: Token

    @classmethod
    def of(cls, token: Token) -> "Carrier":
        carrier = cls(token.type, token.text)
        carrier.carried = token
        return carrier


def _unloading(rule: Callable[..., Any], _name: str, children: list[Any], _meta: Any) -> Any:
    return rule(*(child.carried if isinstance(child, Carrier) else child for child in children))


@lark.v_args(wrapper=_unloading)
class Lowering(lark.visitors.Transformer_NonRecursive[Any, Node]):
    def start(self, value: Value) -> Node:
        return value.node

    def number(self, token: Token) -> Phrase:
        value = float(token.text)
        underflows = value == 0 and token.text.lower().partition("e")[0].strip("0._")
        if math.isinf(value) or underflows:
            raise token.refusal("This number is out of range: sizes from 1e-308 to 1e308 can be used.")
        return Phrase(Number(value), token, Ending.NUMBER)

    def name(self, token: Token) -> Phrase:
        assert token.meaning is not None
        return Phrase(token.meaning, token)

    def added(self, left: Value, sign: Token, right: Value) -> Phrase:
        return Phrase(call("add" if sign.text == "+" else "sub", left.node, right.node), left.start)

    def with_sign(self, sign: Token, value: Value) -> Phrase:
        return Phrase(negate(value.node) if sign.text == "-" else value.node, sign, value.ending)

    def multiplied(self, left: Value, star: Token, right: Value) -> Phrase:
        check_operator(left, star, right)
        return Phrase(call("mul", left.node, right.node), left.start, right.ending)

    def juxtaposed(self, left: Value, right: Value) -> Phrase:
        check_juxtaposition(left, right)
        return Phrase(call("mul", left.node, right.node), left.start, right.ending)

    def divided(self, left: Value, slash: Token, right: Value) -> Phrase:
        check_operator(left, slash, right)
        numeric = isinstance(left.node, Number) or isinstance(right.node, Number)
        coefficient = numeric and not slash.gap and not right.start.gap
        ending = Ending.COEFFICIENT if coefficient else Ending.DENOMINATOR
        if right.ending not in (Ending.CLOSED, Ending.NUMBER):
            ending = Ending.DENOMINATOR
        return Phrase(call("div", left.node, right.node), left.start, ending)

    def over(self, top: Value, _: Token, bottom: Value) -> Phrase:
        return Phrase(call("div", top.node, bottom.node), top.start)

    def fraction(self, command: Token, top: Value, bottom: Value) -> Phrase:
        for part in (top, bottom):
            if part.start.type == "NUMBER" and len(part.start.text) > 1:
                raise part.start.refusal(r"This fraction is ambiguous. Add braces: \frac{1}{25}.")
        if command.text == r"\binom":
            return Phrase(binomial(top.node, bottom.node), command)
        return Phrase(call("div", top.node, bottom.node), command)

    def root(self, command: Token, degree: Value, value: Value) -> Phrase:
        return Phrase(call("pow", value.node, call("div", ONE, degree.node)), command)

    def raised(self, base: Value, caret: Token, exponent: Value) -> Phrase:
        if exponent.start.text == "{" and not isinstance(exponent, Group):
            raise caret.refusal("A double exponent is ambiguous. Add brackets: (e^{a})^2 or e^{a^2}.")
        ending = Ending.EXPONENTIAL if isinstance(base.node, Number) else Ending.EXPONENT
        ending = Ending.CLOSED if isinstance(exponent, Group) else ending
        return Phrase(power(base.node, exponent.node), base.start, ending)

    def part(self, value: Value, sign: Token) -> Phrase:
        if isinstance(value.node, Parameter) and value.start.type == "NAME":
            suffix = "pos" if sign.text == "+" else "neg"
            return Phrase(Parameter(f"{value.node.name}_{suffix}"), value.start)
        if sign.text == "-":
            raise sign.refusal("The negative part is ambiguous. Write max(0, -u) or min(0, u).")
        node = value.node
        # In |1 - a|_+ the bars are only brackets: an absolute value has no negative part to cut off.
        if value.start.type == "LEFT_FENCE" and isinstance(node, Call) and node.op == "abs":
            node = node.args[0]
        return Phrase(call("max", ZERO, node), value.start)

    def factorial(self, value: Value, _: Token) -> Phrase:
        return Phrase(call("factorial", value.node), value.start)

    def fenced(self, opener: Token, value: Value, _: Token) -> Phrase:
        return Phrase(call(_FENCES.get(opener.text, "abs"), value.node), opener)

    def compared(self, *parts: Any) -> Phrase:
        links = []
        for left, sign, right in zip(parts[::2], parts[1::2], parts[2::2], strict=False):
            op = _COMPARISONS[sign.text]
            links.append(call(op, left.node, right.node))
        return Phrase(reduce(partial(call, "and"), links), parts[0].start)

    def interval(
        self, value: Value, _in: Token, opener: Token, low: Value, _comma: Token, high: Value, closer: Token
    ) -> Phrase:
        if opener.text not in ("(", "["):
            raise opener.refusal("Only an interval, such as [0, 1), can follow ∈.")
        above = call("le" if opener.text == "[" else "lt", low.node, value.node)
        below = call("le" if closer.text == "]" else "lt", value.node, high.node)
        return Phrase(call("and", above, below), value.start)

    def logical(self, left: Value, word: Token, right: Value) -> Phrase:
        advice = " For u ∨ v write max(u, v), and for u ∧ v write min(u, v)."
        return Phrase(call(word.type.lower(), _condition(left, advice), _condition(right, advice)), left.start)

    def inverted(self, word: Token, value: Value) -> Phrase:
        return Phrase(call("not", _condition(value)), word)

    def conditional(self, value: Value, _if: Token, test: Value, _else: Token, other: Value) -> Phrase:
        return Phrase(call("where", _condition(test), value.node, other.node), value.start)

    def row(self, value: Value, _: Token, test: Value | None = None) -> _Row:
        return value, test

    def cases(self, begin: Token, *parts: Any) -> Phrase:
        rows: list[_Row] = list(parts[::2])
        otherwise = rows.pop()[0].node if rows[-1][1] is None else None
        tested = []
        for value, test in rows:
            if test is None:
                raise value.start.refusal("The case marked 'otherwise' must come last.")
            tested.append((value.node, _condition(test)))
        return Phrase(chain(tested, otherwise), begin)

    def group(self, opener: Token, *parts: Any) -> Group:
        values, commas = parts[:-1:2], parts[1:-1:2]
        if len(values) == 1 and isinstance(values[0], Group):
            return replace(values[0], start=opener)  # max([0, z]) and \max{(0, z)}
        return Group(opener, tuple(value.node for value in values), commas[0] if commas else None)

    def script(self, mark: Token, *parts: Any) -> _Script:
        return mark, negate(parts[-1].node) if len(parts) == 2 else parts[-1].node

    def scripts(self, *scripts: _Script) -> tuple[_Script, ...]:
        return scripts

    def function_call(self, name: Token, scripts: tuple[_Script, ...], group: Group) -> Phrase:
        return Phrase(_apply_with_scripts(name, scripts, list(group.arguments)), name)

    def bare_call(self, name: Token, scripts: tuple[_Script, ...], value: Value) -> Phrase:
        ending = Ending.NUMERIC_ARGUMENT if isinstance(value.node, Number) else Ending.ARGUMENT
        if value.start.type in ("FUNCTION", "LEFT_FENCE", "FRACTION") and value.ending is Ending.CLOSED:
            ending = Ending.CLOSED
        return Phrase(_apply_with_scripts(name, scripts, [value.node]), name, ending)


def _condition(value: Value, advice: str = "") -> Node:
    node = value.node
    try:
        return condition(node)
    except InputError as error:
        raise value.start.refusal(f"{error}{advice}") from None


def _apply_with_scripts(name: Token, scripts: tuple[_Script, ...], arguments: list[Node]) -> Node:
    """A call such as log_2(u), log^2(u) or tan^{-1}(u)."""
    exponent = None
    for mark, node in scripts:
        if mark.type == "UNDERSCORE":
            if name.text != "log":
                raise mark.refusal(f"{name.text} cannot take a subscript.")
            arguments.append(node)
        elif node == Number(-1.0) and name.text in INVERSES:
            name = replace(name, text=INVERSES[name.text])
        elif node == Number(-1.0) or exponent is not None:
            raise mark.refusal(f"This power of {name.text} is ambiguous. Write it after the arguments.")
        else:
            exponent = node
    result = applied(name, arguments)
    return result if exponent is None else call("pow", result, exponent)
