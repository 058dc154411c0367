"""A tree as plain text or as LaTeX. Both read back as the same function."""

import math
import re
from collections.abc import Iterator
from enum import IntEnum
from itertools import chain, count
from typing import ClassVar

from calib_core._util.errors import InputError
from calib_core.formula.conventions import Convention
from calib_core.formula.operations import OPERATIONS
from calib_core.formula.parse import parse_formula
from calib_core.formula.reading.cases import UNDEFINED
from calib_core.formula.reading.functions import ONE, ZERO
from calib_core.formula.reading.vocabulary import GREEK_NAMES
from calib_core.formula.tree import (
    COMPARISONS,
    LABEL,
    MARGIN,
    SCORE,
    Call,
    Node,
    Number,
    Parameter,
    Variable,
    call,
    is_condition,
    parameter_names,
    substitute,
    walk,
)


def to_text(node: Node, head: bool | None = None) -> str:
    """A tree as plain text, such as max(0, 1 - a)^2.

    Parameters
    ----------
    node : Node
        A parameter's name must be a letter, then letters, digits or underscores, or `InputError` is raised.
    head : bool, optional
        Whether to start with "phi(a) = " or "L(y, t) = ". By default it does so only where the formula would otherwise
        be read differently.

    Returns
    -------
    str

    Examples
    --------
    >>> from calib_core.formula.parse import parse_formula
    >>> from calib_core.formula.printing import to_text
    >>> tree = parse_formula("(1 - z)_+^2")
    >>> to_text(tree), to_text(tree, head=True)
    ('max(0, 1 - a)^2', 'phi(a) = max(0, 1 - a)^2')
    """
    return _PlainPrinter(node).formula(head)


def to_latex(node: Node, head: bool | None = None) -> str:
    r"""A tree as LaTeX that KaTeX can set, without dollar signs.

    Parameters
    ----------
    node : Node
        A parameter's name must be a letter, then letters, digits or underscores, or `InputError` is raised.
    head : bool, optional
        As for `to_text`.

    Returns
    -------
    str

    Examples
    --------
    >>> from calib_core.formula.parse import parse_formula
    >>> from calib_core.formula.printing import to_latex
    >>> print(to_latex(parse_formula("1/(1 + exp(z))")))
    \frac{1}{1 + e^{a}}
    """
    return _Latex(node).formula(head)


def written_latex(node: Node, convention: Convention) -> str:
    """A formula in its own terms, as from `Convention.with_own_names`, with its left-hand side."""
    printer = _Latex(node)
    variable = printer.name(printer.variable if convention.prediction == "score" else convention.symbol)
    return f"L({'y, ' if convention.labels else ''}{variable}) = {printer.show(printer.tree)}"


class _Binding(IntEnum):
    OR = 0
    AND = 1
    COMPARISON = 2
    SUM = 3
    PRODUCT = 4
    POWER = 5
    ATOM = 6


_Printed = tuple[str, _Binding]


class _PlainPrinter:
    """The layout that both notations share, spelled as plain text."""

    margin_function = "phi"
    signs: ClassVar = dict(
        zip((*COMPARISONS, "and", "or"), ("<", "<=", ">", ">=", "==", "!=", "and", "or"), strict=True)
    )
    constants: ClassVar = {math.e: "e", math.pi: "pi", math.inf: "inf"}

    def __init__(self, tree: Node) -> None:
        self.two_variables = any(node in (LABEL, SCORE) for node in walk(tree))
        if self.two_variables:
            tree = substitute(tree, lambda leaf: call("mul", LABEL, SCORE) if leaf == MARGIN else leaf)
        self.tree = tree
        self.parameters = sorted(parameter_names(tree))
        for name in self.parameters:
            if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]*", name):
                raise InputError("A parameter's name must be a letter, then letters, digits or underscores.")
        # A parameter keeps its name, so a variable of the same name gives way.
        letters = chain("tsf" if self.two_variables else "azuvxm", (f"x{number}" for number in count()))
        self.variable = next(letter for letter in letters if letter not in self.parameters)

    def formula(self, head: bool | None) -> str:
        body = self.show(self.tree)
        if head is False or (head is None and self._reads_back(body)):
            return body
        variable = self.name(self.variable)
        start = f"L(y, {variable}" if self.two_variables else f"{self.margin_function}({variable}"
        if not self.parameters or self._reads_back(f"{start}) = {body}"):
            return f"{start}) = {body}"
        return f"{start}; {', '.join(map(self.name, self.parameters))}) = {body}"

    def _reads_back(self, text: str) -> bool:
        """Ask the parser, so that the naming rules live in one place."""
        try:
            return _names(parse_formula(text)) == _names(self.tree)
        except InputError:
            return False

    def show(self, node: Node, at_least: _Binding = _Binding.OR) -> str:
        text, binding = self._value(node)
        return text if binding >= at_least else self.bracket(text)

    def operand(self, node: Node, at_least: _Binding) -> str:
        """A value that follows an operator, where a leading minus needs brackets."""
        text = self.show(node, at_least)
        return self.bracket(text) if text.startswith("-") else text

    def test(self, node: Node, at_least: _Binding = _Binding.OR) -> str:
        text, binding = self._condition(node)
        return text if binding >= at_least else self.bracket(text)

    def _value(self, node: Node) -> _Printed:
        match node:
            case Number(value) if value < 0:
                return "-" + self.show(Number(-value), _Binding.PRODUCT), _Binding.PRODUCT
            case Number(value) if math.isnan(value):
                return self._value(UNDEFINED)
            case Number(value):
                return (self.constants[value], _Binding.ATOM) if value in self.constants else self.number(value)
            case Variable(name):
                return self.name("y" if name == "y" else self.variable), _Binding.ATOM
            case Parameter(name):
                return self.name(name), _Binding.ATOM
            case Call("add" | "sub" as op, (left, right)):
                sign = "+" if op == "add" else "-"
                terms = self.show(left, _Binding.SUM), self.operand(right, _Binding.PRODUCT)
                return f" {sign} ".join(terms), _Binding.SUM
            case Call("neg", (value,)):
                return "-" + self.operand(value, _Binding.PRODUCT), _Binding.PRODUCT
            case Call("where", (test, value, other)) if (value, other) == (ONE, ZERO):
                return self.indicator(test), _Binding.POWER
            case _ if is_condition(node):
                return self.indicator(node), _Binding.POWER
        assert isinstance(node, Call)
        return self.operation(node)

    def _condition(self, node: Node) -> _Printed:
        match node:
            case Call("and", (Call("lt" | "le" as op, (low, middle)), Call("lt" | "le", (again, _)) as upper)):
                if middle == again:
                    start = f"{self.show(low, _Binding.SUM)} {self.signs[op]}"
                    return f"{start} {self.test(upper)}", _Binding.COMPARISON
            case Call("not", (inner,)):
                return self.negation(inner), _Binding.COMPARISON
        if not isinstance(node, Call) or not is_condition(node):
            # y != 0 would be taken for a sign of 0/1 labels. A label is never 0.
            return self._condition(call("ne", ONE if node == LABEL else node, ZERO))
        if node.op in COMPARISONS:
            sides = (self.show(arg, _Binding.SUM) for arg in node.args)
            return f" {self.signs[node.op]} ".join(sides), _Binding.COMPARISON
        binding = _Binding.AND if node.op == "and" else _Binding.OR
        return f" {self.signs[node.op]} ".join(self.test(arg, _Binding.AND) for arg in node.args), binding

    def operation(self, node: Call) -> _Printed:
        match node:
            case Call("mul", (left, right)):
                factor = self.operand(right, _Binding.PRODUCT if _is_product(right) else _Binding.POWER)
                return f"{self.show(left, _Binding.PRODUCT)}*{factor}", _Binding.PRODUCT
            case Call("div", (top, bottom)):
                return (
                    f"{self.show(top, _Binding.PRODUCT)}/{self.show(bottom, _Binding.POWER)}",
                    _Binding.PRODUCT,
                )
            case Call("pow", (base, exponent)):
                return (
                    f"{self.show(base, _Binding.ATOM)}^{self.show(exponent, _Binding.ATOM)}",
                    _Binding.POWER,
                )
            case Call("where", (test, value, other)):
                return f"where({self.test(test)}, {self.show(value)}, {self.show(other)})", _Binding.ATOM
        return f"{node.op}({self.arguments(node)})", _Binding.ATOM

    def arguments(self, node: Call) -> str:
        return ", ".join(map(self.show, _flattened(node) if node.op in ("max", "min") else node.args))

    def number(self, value: float) -> _Printed:
        return re.sub(r"e\+?(-?)0*", r"e\1", repr(abs(float(value))).removesuffix(".0")), _Binding.ATOM

    def name(self, name: str) -> str:
        return name

    def bracket(self, text: str) -> str:
        return f"({text})"

    def indicator(self, test: Node) -> str:
        return f"1[{self.test(test)}]"

    def negation(self, test: Node) -> str:
        return f"not ({self.test(test)})"


class _Latex(_PlainPrinter):
    margin_function = r"\varphi"
    signs: ClassVar = dict(
        zip(_PlainPrinter.signs, ("<", r"\le", ">", r"\ge", "=", r"\ne", r"\text{ and }", r"\text{ or }"), strict=True)
    )
    constants: ClassVar = {math.e: "e", math.pi: r"\pi", math.inf: r"\infty"}

    def operation(self, node: Call) -> _Printed:
        match node:
            case Call("mul", (left, right)):
                return self._product(left, right), _Binding.PRODUCT
            case Call("div", (top, bottom)):
                return rf"\frac{{{self.show(top)}}}{{{self.show(bottom)}}}", _Binding.POWER
            case Call("pow", (base, exponent)):
                return f"{self.show(base, _Binding.ATOM)}^{{{self.show(exponent)}}}", _Binding.POWER
            case Call("exp", (exponent,)):
                raised = self.show(exponent)
                if re.search(_TALL, raised):
                    return r"\exp" + self.bracket(raised), _Binding.ATOM
                return f"e^{{{raised}}}", _Binding.POWER
            case Call("expm1", (value,)):
                return self._value(call("sub", call("exp", value), ONE))
            case Call("log1p", (value,)):
                return self._value(call("log", call("add", ONE, value)))
            case Call("sqrt", (value,)):
                return rf"\sqrt{{{self.show(value)}}}", _Binding.POWER
            case Call(op, (value,)) if op in _FENCES:
                opener, closer = _FENCES[op]
                return rf"\left{opener} {self.show(value)} \right{closer}", _Binding.ATOM
            case Call("where"):
                return self._cases(node), _Binding.SUM
        command = OPERATIONS[node.op].latex or rf"\operatorname{{{node.op}}}"
        return command + self.bracket(self.arguments(node)), _Binding.ATOM

    def _product(self, left: Node, right: Node) -> str:
        first = self.show(left, _Binding.PRODUCT)
        second = self.operand(right, _Binding.PRODUCT)
        # A dot wherever the factors would look like one number, a mixed number or a function call.
        looks_like_call = second.startswith(("(", r"\left(")) and not re.search(r"(?:\)|\b[\d.]+)$", first)
        dotted = looks_like_call or second[0].isdigit() or second.startswith(r"\frac")
        spaced = second.startswith(r"\mathit") or re.search(r"\\mathit\{[^{}]*\}$", first)
        return first + (r" \cdot " if dotted else r" \, " if spaced else " ") + second

    def _cases(self, node: Node) -> str:
        rows = []
        while isinstance(node, Call) and node.op == "where":
            test, value, node = node.args
            rows.append(rf"{self.show(value)} & \text{{if }} {self.test(test)}")
        if node != UNDEFINED:
            rows.append(rf"{self.show(node)} & \text{{otherwise}}")
        return r"\begin{cases} " + r" \\ ".join(rows) + r" \end{cases}"

    def number(self, value: float) -> _Printed:
        digits, _, exponent = super().number(value)[0].partition("e")
        if not exponent:
            return digits, _Binding.ATOM
        if digits == "1":
            return f"10^{{{exponent}}}", _Binding.POWER
        return rf"{digits} \cdot 10^{{{exponent}}}", _Binding.PRODUCT

    def name(self, name: str) -> str:
        if name in _HATTED:
            return rf"\hat{{{name[0]}}}"
        stem, _, subscript = name.partition("_")
        if (len(stem) > 1 and stem not in GREEK_NAMES) or (stem != name and not subscript.isalnum()):
            return r"\mathit{" + name.replace("_", r"\_") + "}"
        letter = stem if len(stem) == 1 else "\\" + stem
        if len(subscript) > 1 and not subscript.isdigit():
            subscript = rf"\mathrm{{{subscript}}}"
        return f"{letter}_{{{subscript}}}" if subscript else letter

    def bracket(self, text: str) -> str:
        return rf"\left({text}\right)" if re.search(_TALL, text) else f"({text})"

    def indicator(self, test: Node) -> str:
        return rf"\mathbf{{1}}\left[{self.test(test)}\right]"

    def negation(self, test: Node) -> str:
        return r"\neg " + self.bracket(self.test(test))


_TALL = r"\\frac|\\begin|\\sqrt|\^"
_HATTED = ("phat", "yhat")
_FENCES = {"abs": ("|", "|"), "floor": (r"\lfloor", r"\rfloor"), "ceil": (r"\lceil", r"\rceil")}


def _names(tree: Node) -> list[Node]:
    return list(dict.fromkeys(node for node in walk(tree) if isinstance(node, Variable | Parameter)))


def _is_product(node: Node) -> bool:
    return isinstance(node, Call) and node.op == "mul"


def _flattened(node: Call) -> Iterator[Node]:
    for arg in node.args:
        yield from _flattened(arg) if isinstance(arg, Call) and arg.op == node.op else [arg]


def abridge(typed: str, tree: Node, most: int = 30) -> str:
    """A formula in at most `most` characters of plain text: as it was typed if that will do, else as it was read."""
    if len(typed) <= most and not re.search(r"[\\{}$\n]", typed):
        return typed
    text = to_text(tree, head=False)
    return text if len(text) <= most else f"{text[: most - 12].rstrip()}…{text[-11:].lstrip()}"
