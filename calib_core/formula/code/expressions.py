"""The value of a Python expression, with symbols for its inputs."""

from __future__ import annotations

import ast
import math
import operator
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import partial, reduce

from calib_core.formula.code import arrays, library
from calib_core.formula.code.batch import selected
from calib_core.formula.code.memory import Memory, Test
from calib_core.formula.code.names import is_a_label, is_a_prediction, is_an_input, spelled
from calib_core.formula.code.source import Program
from calib_core.formula.code.values import (
    ATTRIBUTE,
    BATCH_SIZE,
    MATHEMATICAL,
    Class,
    CouplingError,
    Definition,
    Dotted,
    Held,
    Instance,
    ManyClassesError,
    Partial,
    Scalar,
    Scope,
    Shape,
    Unbound,
    UnreadableError,
    condition,
    names_in,
    needed,
    number,
    scalar,
    truth,
    unbound,
)
from calib_core.formula.reading.functions import negate, power
from calib_core.formula.terms import Term, term
from calib_core.formula.tree import Call, Number, is_condition

_ARITHMETIC: dict[type[ast.AST], Callable[[Term, Term], Term]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: lambda x, exponent: Term(power(x.node, exponent.node)),
    ast.FloorDiv: lambda x, other: term("floor", x / other),
    ast.Mod: lambda x, other: x - other * term("floor", x / other),
    ast.BitAnd: lambda x, other: term("and", condition(x), condition(other)),
    ast.BitOr: lambda x, other: term("or", condition(x), condition(other)),
}
_COMPARISONS = {ast.Lt: "lt", ast.LtE: "le", ast.Gt: "gt", ast.GtE: "ge", ast.Eq: "eq", ast.NotEq: "ne"}
_TYPES = {"float": float, "int": int, "bool": bool, "str": str, "list": tuple, "tuple": tuple, "dict": dict}
_SETTINGS = re.compile(r"(?i)args|cfg|conf|config|opts?|options|h?params|flags|settings")
# A mask with no value is passed over only where it says which examples there are.
_PADDING = re.compile(r"(?:(?:valid|loss|keep|train|active|attention|padding)_?)?masks?")
# Where an instance keeps the library's loss that its class extends.
BASE_LOSS = "<base>"
LOOP = "A loop is not read. Give the loss of one example, or work on whole arrays."


class Evaluator(ABC):
    """Statements are left to a subclass, since a call runs them."""

    def __init__(self, program: Program, memory: Memory) -> None:
        self.program, self.memory = program, memory
        self.inputs = memory.new_store()
        self._padding, self._new_axes = "", set[bool]()

    @abstractmethod
    def call(self, function: Held, args: Sequence[Held], keywords: dict[str, Held], at: int) -> Held: ...

    @abstractmethod
    def change(self, target: ast.expr, value: Held, scope: Scope) -> None: ...

    def held(self, node: ast.expr, scope: Scope) -> Held:
        """The value, or the reason why there is none."""
        try:
            return self.value(node, scope)
        except UnreadableError as error:
            return error

    def value(self, node: ast.expr, scope: Scope) -> Held:
        self.memory.step()
        try:
            return self.memory.checked(needed(self._value(node, scope)))
        except UnreadableError as error:
            error.position = self.program.position(node) if error.position is None else error.position
            raise

    def test(self, node: ast.expr, scope: Scope) -> bool | Test:
        """A flag with no value is not taken for a number."""
        try:
            value = self.value(node, scope)
            if isinstance(value, Unbound) and not is_an_input(value.name) and value.name not in self.memory.given:
                raise UnreadableError(f"The loss depends on {value.name}, which has no value. Give it a default.")
            return truth(value)
        except UnreadableError as error:
            error.position = self.program.position(node) if error.position is None else error.position
            return error

    def chosen(self, test: bool | Test, then: Callable[[], Held], otherwise: Callable[[], Held]) -> Held:
        if isinstance(test, bool):
            return then() if test else otherwise()
        return self.memory.either(test, then, otherwise)

    def _value(self, node: ast.expr, scope: Scope) -> Held:
        held = partial(self.held, scope=scope)
        match node:
            case ast.Constant(None | bool() | str() as value):
                return value
            case ast.Constant(int() | float() as value):
                return scalar(value if math.isfinite(value) else 10**309) if isinstance(value, float) else scalar(value)
            case ast.Name(name):
                return self._named(name, scope)
            case ast.Attribute(owner, name):
                return self.attribute(self.value(owner, scope), name, self.program.position(node))
            case ast.Tuple(items) | ast.List(items) | ast.Set(items):
                return tuple(map(held, items))
            case ast.Dict(keys, values) if all(isinstance(key, ast.Constant) for key in keys):
                return {key.value: held(each) for key, each in zip(keys, values, strict=True)}  # type: ignore[union-attr]
            case ast.Lambda():
                return Definition(node, scope)
            case ast.UnaryOp(op, operand):
                return self._unary(op, operand, scope)
            case ast.BinOp(left, op, right):
                return self.arithmetic(op, held(left), held(right), node)
            case ast.BoolOp(op, (first, *others)):
                return self._logical(op, first, others, scope)
            case ast.Compare(first, ops, others):
                values = list(map(held, [first, *others]))
                return _all([_compared(op, *pair) for op, *pair in zip(ops, values, values[1:], strict=False)], "and")
            case ast.IfExp(test, then, otherwise):
                return self.chosen(self.test(test, scope), partial(held, then), partial(held, otherwise))
            case ast.Subscript(owner, index):
                return self._item(self.value(owner, scope), index, scope)
            case ast.Call():
                return self._call(node, scope)
            case ast.ListComp() | ast.GeneratorExp() | ast.SetComp() | ast.DictComp():
                raise UnreadableError(LOOP)
        raise UnreadableError("This kind of expression is not read.")

    def _named(self, name: str, scope: Scope) -> Held:
        if name in scope:
            return scope[name]
        if name in _TYPES:
            return Dotted((name,))
        if name == "__name__":
            return ""
        if name.startswith("__"):
            raise UnreadableError(f"{name} is a Python internal, not part of a loss.")
        if (name := spelled(name)) in MATHEMATICAL and name not in self.memory.given:
            return scalar(MATHEMATICAL[name])
        if len(name) == 2 and name[0] in "yY" and all(isinstance(scope.get(letter), Term) for letter in name):
            return number(scope[name[0]]) * number(scope[name[1]])
        return self.inputs.setdefault(name, unbound(name))

    def attribute(self, owner: Held, name: str, at: int) -> Held:
        match owner:
            case Instance() | Class():
                return self._member(owner, name)
            case dict() if name in owner:
                return owner[name]
            case _ if name.startswith("__"):
                raise UnreadableError(f"Attribute access ({name}) is not part of a loss.")
            case Unbound(name=module) if module in library.MODULES:
                return self.attribute(Dotted(library.MODULES[module]), name, at)
            case Unbound(name=settings) if settings == "self" or _SETTINGS.fullmatch(settings):
                return self.inputs.setdefault(ATTRIBUTE + name, unbound(name, ATTRIBUTE))
            case Unbound() if is_a_label(name) or is_a_prediction(name):  # Such as batch.labels.
                return self.inputs.setdefault(ATTRIBUTE + name, unbound(name, ATTRIBUTE))
            case Partial() if name == "reduction":
                return owner.keywords.get(name, unbound(name))
            case Dotted() | Unbound() if name in MATHEMATICAL:
                return scalar(MATHEMATICAL[name])
            case Dotted(path, is_imported):
                return None if name == "newaxis" else Dotted((*path, name), is_imported)
            case Term() if name in ("shape", "size", "T", "values", "data"):
                known = {"shape": Shape(), "size": Term(BATCH_SIZE), "data": arrays.stopped(owner, at=at)}
                return known.get(name, owner)
            case Unbound(name=module) if not is_an_input(module) and name not in ("dtype", "device", "ndim"):
                return Dotted((module, name))
        raise UnreadableError(f"Attribute access (.{name}) gives nothing that the code tells the value of.")

    def _member(self, owner: Instance | Class, name: str) -> Held:
        instance = owner if isinstance(owner, Instance) else None
        lineage = list((instance.kind if instance else owner).lineage())  # type: ignore[union-attr]
        if instance and instance.above in lineage:
            lineage = lineage[lineage.index(instance.above) + 1 :]
        elif instance and name in instance.attributes:
            return instance.attributes[name]
        for kind in lineage:
            if isinstance(kind, Class) and name in kind.attributes:
                return self._bound(kind.attributes[name], instance)
        if instance and BASE_LOSS in instance.attributes and name in ("forward", "call", "__call__"):
            return instance.attributes[BASE_LOSS]
        return self.inputs.setdefault(ATTRIBUTE + name, unbound(name, ATTRIBUTE))

    def _bound(self, member: Held, instance: Instance | None) -> Held:
        if not isinstance(member, Definition) or instance is None:
            return member
        decorators = {ast.unparse(each) for each in getattr(member.node, "decorator_list", ())}
        method = Partial(
            member, () if "staticmethod" in decorators else (Instance(instance.kind, instance.attributes),)
        )
        return self.call(method, (), {}, self.program.position(member.node)) if "property" in decorators else method

    def _unary(self, op: ast.unaryop, operand: ast.expr, scope: Scope) -> Held:
        if isinstance(op, ast.Not | ast.Invert):
            test = needed(self.test(operand, scope))
            return not test if isinstance(test, bool) else term("not", test)
        value = self.value(operand, scope)
        if isinstance(value, Scalar) and isinstance(value.node, Number):
            return scalar(-value.value + 0 if isinstance(op, ast.USub) else value.value)
        return Term(negate(number(value).node)) if isinstance(op, ast.USub) else number(value)

    def arithmetic(self, op: ast.operator, left: Held, right: Held, node: ast.AST) -> Term:
        x, other = number(left), number(right)
        if isinstance(op, ast.MatMult):
            return arrays.dot(x, other, at=self.program.position(node))
        if type(op) not in _ARITHMETIC:
            raise UnreadableError("This operator is not read.")
        if isinstance(op, ast.Pow) and is_condition(x.node) and is_condition(other.node):  # It was typed as ^.
            return term("ne", x, other)
        result = _ARITHMETIC[type(op)](x, other)
        if isinstance(left, Scalar) and isinstance(right, Scalar):
            return Scalar(result.node, math.nan)
        return result

    def _logical(self, op: ast.boolop, first: ast.expr, others: list[ast.expr], scope: Scope) -> Held:
        """As in Python, `alpha or 0.5` is one of its operands."""
        value = self.held(first, scope)
        if not others:
            return value
        is_and, test = isinstance(op, ast.And), self.test(first, scope)
        if isinstance(test, bool):
            return self._logical(op, others[0], others[1:], scope) if test == is_and else value
        rest = self._logical(op, others[0], others[1:], scope)
        if rest is (not is_and):
            return rest
        if isinstance(test, Term) and is_condition(value.node) and (rest is is_and or _is_a_condition(rest)):
            return _all([test, rest], "and" if is_and else "or")
        return self.memory.joined(needed(test), *((rest, value) if is_and else (value, rest)))

    def mask(self, index: ast.expr, scope: Scope, is_set: bool = False) -> Term | None:
        """The examples that an index picks, or None if it only adds an axis or names the example."""
        parts = index.elts if isinstance(index, ast.Tuple) else [index]
        picking = [part for part in parts if ast.unparse(part) not in (":", "...", "i", "j", "n")]
        if any(isinstance(part, ast.Slice) for part in picking):
            raise UnreadableError("A slice picks examples or classes by their place. Give the loss of one example.")
        values = [value for part in picking if (value := self.value(part, scope)) is not None]
        match values:
            case []:
                self._new_axes.update(part is parts[0] for part in picking)
                if len(self._new_axes) > 1:
                    raise CouplingError("A row is set against a column")
                return None
            case [Unbound(name=name)] if not is_an_input(name) and len(parts) == 1:
                if is_set or not _PADDING.fullmatch(name) or self._padding not in ("", name):
                    raise UnreadableError(f"{name} has no value. Define the examples that it picks, as by y == 1.")
                self._padding = name
                return None
            case [Term() as mask] | [(Term() as mask,)] if _is_a_condition(mask):
                return mask
        if len(parts) > 1:
            raise ManyClassesError("This index picks a column")
        raise UnreadableError("This index picks examples by their place. Give the loss of one example.")

    def _item(self, owner: Held, index: ast.expr, scope: Scope) -> Held:
        if isinstance(owner, Shape):
            return Shape() if isinstance(index, ast.Slice) else Term(BATCH_SIZE)
        if isinstance(owner, Unbound) and isinstance(index, ast.Constant) and isinstance(index.value, str):
            return self.attribute(unbound("self"), index.value, 0)
        if not isinstance(owner, tuple | dict | Scalar):
            mask = self.mask(index, scope)
            return owner if mask is None else selected(number(owner), mask)
        match owner, self.value(index, scope):
            case dict(), str(key) if key in owner:
                return owner[key]
            case tuple(), Scalar(node=Number(), value=int(at)) if -len(owner) <= at < len(owner):
                return owner[at]
            case (_, _), Term() as label if names_in(label.node):
                return arrays.by_label(owner, label)
        raise ManyClassesError("This looks up a value in a list")

    def _call(self, node: ast.Call, scope: Scope) -> Held:
        args, keywords = self._arguments(node, scope)
        at = self.program.position(node)
        match node.func:
            case ast.Name("isinstance") if len(args) == 2:
                return _is_instance(needed(args[0]), ast.unparse(node.args[1]))
            case ast.Name("super") if "super" not in scope and isinstance(instance := scope.get("self"), Instance):
                return Instance(instance.kind, instance.attributes, scope.get("__class__"))
            case ast.Attribute(receiver, name):
                function = self._method(self.value(receiver, scope), name, args, at)
            case _:
                function = self.value(node.func, scope)
        if not isinstance(function, Partial | Dotted | Unbound):
            return self.call(function, args, keywords, at)
        # The three ways in which a library changes an array in place.
        changed = next((each.value for each in node.keywords if each.arg == "out"), None)
        if keywords.get("inplace") is True and node.args:
            changed = node.args[0]
        is_a_method = isinstance(function, Partial) and isinstance(function.function, Dotted)
        if is_a_method and isinstance(node.func, ast.Attribute) and node.func.attr.endswith("_"):
            changed = node.func.value
        if not isinstance(getattr(function, "function", None), Definition):
            keywords = {key: value for key, value in keywords.items() if key not in ("out", "inplace")}
        result = self.call(function, args, keywords, at)
        if changed is not None:
            self.change(changed, result, scope)
        return result

    def _arguments(self, node: ast.Call, scope: Scope) -> tuple[list[Held], dict[str, Held]]:
        args: list[Held] = []
        for each in node.args:
            spread = self.held(each.value, scope) if isinstance(each, ast.Starred) else (self.held(each, scope),)
            args += spread if isinstance(spread, tuple) else [UnreadableError("The values after * are not known.")]
        keywords: dict[str, Held] = {}
        for keyword in node.keywords:
            value = self.held(keyword.value, scope)
            if not keyword.arg and not isinstance(value, dict):
                raise UnreadableError("The options after ** are not known.")
            keywords |= {keyword.arg: value} if keyword.arg else {str(key): each for key, each in value.items()}
        return args, keywords

    def _method(self, owner: Held, name: str, args: list[Held], at: int) -> Held:
        if isinstance(owner, Unbound) and (owner.name in library.MODULES or owner.name == "self"):
            return self.attribute(owner, name, at)
        if isinstance(owner, Unbound) and self._is_a_module(owner.name, name, args):
            return Dotted((owner.name, name))
        if isinstance(owner, Unbound) and name == "get_label":  # Of LightGBM's and XGBoost's data.
            return Partial(lambda: self.attribute(owner, "label", at))
        if isinstance(owner, str) and name == "lower":
            return Partial(owner.lower)
        if isinstance(owner, dict) and name in ("get", "pop") and args and isinstance(args[0], str):
            return Partial(lambda key, default=None: owner.get(key, self.memory.as_default(key, default)))
        if isinstance(owner, Partial) and name in ("to", "cuda", "cpu"):
            return Partial(lambda *_, **__: owner)
        if not isinstance(owner, Term | tuple):
            return self.attribute(owner, name, at)
        method = Dotted(("method", name if name == "requires_grad_" else name.removesuffix("_") or name))
        if name == "where" and args:  # x.where(condition, other) is where(condition, x, other).
            return Partial(method, (args.pop(0), owner))
        return Partial(method, (owner,))

    def _is_a_module(self, name: str, function: str, args: list[Held]) -> bool:
        """In xp.maximum(u, 0) the arguments are complete without xp, and the code uses it for nothing else."""
        if is_an_input(name) or not args or isinstance(args[0], Scalar) or name in self.program.plain_names:
            return False
        return len(args) > 1 or function not in (
            "mul",
            "div",
            "add",
            "sub",
            "pow",
            "max",
            "min",
            "to",
            "type_as",
            "dot",
        )


def _is_a_condition(value: Held) -> bool:
    if isinstance(value, Term) and isinstance(value.node, Call) and value.node.op == "mul":
        return all(map(is_condition, value.node.args))
    return isinstance(value, Term) and is_condition(value.node)


def _all(tests: list[bool | Term], connective: str) -> bool | Term:
    """Tests joined by "and" or by "or"."""
    decisive = connective == "or"
    if any(test is decisive for test in tests):
        return decisive
    open_tests = [test for test in tests if isinstance(test, Term)]
    return reduce(partial(term, connective), open_tests) if open_tests else not decisive


def _compared(op: ast.cmpop, left: Held, right: Held) -> bool | Term:
    needed(left), needed(right)
    if isinstance(op, ast.In | ast.NotIn):
        if not isinstance(right, tuple | dict):
            raise UnreadableError("Only a list of values can follow in.")
        is_in = isinstance(op, ast.In)
        return _all([_compared(ast.Eq() if is_in else ast.NotEq(), left, x) for x in right], "or" if is_in else "and")
    is_negated = isinstance(op, ast.IsNot | ast.NotEq)
    if isinstance(left, Term | bool) and isinstance(right, Term | bool) and type(op) in _COMPARISONS:
        test = term(_COMPARISONS[type(op)], number(left), number(right))
        return test if names_in(test.node) else truth(test)
    for one, other in ((left, right), (right, left)):
        if isinstance(one, Unbound) and other is not None:
            raise UnreadableError(f"The loss depends on {one.name}, which has no value. Give it a default.")
        if isinstance(one, Shape | Dotted) and other is not None and not (one == other and isinstance(one, Dotted)):
            raise UnreadableError("The loss depends on a shape or a type here, which the code does not give.")
    if not isinstance(op, ast.Is | ast.IsNot | ast.Eq | ast.NotEq):
        raise UnreadableError("These values have no order.")
    return bool(left == right) != is_negated


def _is_instance(value: Held, types: str) -> bool:
    if isinstance(value, Term) and not isinstance(value, Scalar):
        raise UnreadableError("The loss depends on the type of a value here, which the code does not give.")
    known = _TYPES | {"Number": int | float, "Real": int | float}
    kinds = tuple(known[name] for name in re.findall(r"\w+", types) if name in known)
    return isinstance(value.value if isinstance(value, Scalar) else value, kinds)
