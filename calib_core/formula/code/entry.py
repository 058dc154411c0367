"""Which of the things that a program defines is the loss, and its value on inputs that are only names."""

import ast
import re
from collections import ChainMap
from typing import NamedTuple

from calib_core.formula.code import library
from calib_core.formula.code.names import is_a_label, is_a_prediction, spelled
from calib_core.formula.code.source import Program
from calib_core.formula.code.statements import Follower, defaults_of
from calib_core.formula.code.values import (
    ATTRIBUTE,
    Class,
    Definition,
    Dotted,
    Held,
    Instance,
    Partial,
    Unbound,
    UnreadableError,
    needed,
    number,
    unbound,
)
from calib_core.formula.terms import Term

_Named = ast.FunctionDef | ast.ClassDef


class Found(NamedTuple):
    """`declared` names are the arguments of the function that gave the `value`. `title` is its name, or its class's."""

    value: Term
    declared: tuple[str, ...] = ()
    title: str = ""


def loss_in(follower: Follower, name: str = "") -> Found:
    """The definition with this `name`. Without one, what the program ends in, or else the one that no other uses."""
    statements = _with_methods_in_a_class(follower.program.statements)
    scope = ChainMap(follower.memory.new_store())
    result = follower.result(statements, scope)
    definitions = [each for each in statements if isinstance(each, _Named)]
    if definitions and not name and (isinstance(result, Unbound | None) or not _ends_in_a_use(statements, definitions)):
        name = _unused(definitions)
    if name:
        result = scope[name]
    elif result is None:
        raise UnreadableError("This code gives no value. End it with the loss, or with a function that returns it.")
    title = getattr(getattr(result, "kind", None), "name", name)
    return _called(follower, result)._replace(title="" if title == "self" else title)


def _with_methods_in_a_class(statements: list[ast.stmt]) -> list[ast.stmt]:
    """Methods may be pasted without the line that starts their class."""
    methods: list[ast.stmt] = [
        each for each in statements if isinstance(each, ast.FunctionDef) and "self" in [*defaults_of(each)][:1]
    ]
    if len(methods) < 2:
        return statements
    whole = ast.copy_location(ast.ClassDef("self", [], [], methods, []), methods[0])
    return [*(each for each in statements if each not in methods), whole]


def _names_used(node: ast.AST) -> set[str]:
    return {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}


def _ends_in_a_use(statements: list[ast.stmt], definitions: list[_Named]) -> bool:
    following = statements[statements.index(definitions[-1]) + 1 :]
    uses = [each for each in following if "__main__" not in ast.unparse(each)[:30]]
    return any(not _names_used(each).isdisjoint(one.name for one in definitions) for each in uses)


def _unused(definitions: list[_Named]) -> str:
    used = {name for each in definitions for name in _names_used(each) - {each.name}}
    names = list(dict.fromkeys(each.name for each in definitions if each.name not in used))
    for fitting in (names, [name for name in names if re.search("(?i)loss|entropy", name)]):
        if len(fitting) == 1:
            return fitting[0]
    listed = ", ".join((names or [each.name for each in definitions])[:20])
    raise UnreadableError(f"This code defines {listed}. Keep one, or add a last line with the name of the loss.")


def _called(follower: Follower, value: Held, depth: int = 0) -> Found:
    """A class is made, and a function that makes a function is called, until a number comes out."""
    if depth > 4 or not isinstance(needed(value), Class | Instance | Definition | Partial | Dotted):
        return Found(number(value))
    if isinstance(value, Instance):
        return _called(follower, follower.loss_method(value), depth + 1)
    function = follower.attribute(Instance(value, {}), "__init__", 0) if isinstance(value, Class) else value
    needs = _open_arguments(function)
    if not isinstance(value, Class):
        result = _call(follower, value, needs, "")
        if isinstance(result, tuple) and len(result) > 1:
            result = _first_of(result, function)
        if not isinstance(result, Definition | Partial | Instance):
            return Found(number(result), tuple(spelled(name) for name in needs if name != "self"))
    return _called(follower, _call(follower, value, needs, ATTRIBUTE), depth + 1)


def _call(follower: Follower, function: Held, needs: list[str], prefix: str) -> Held:
    values = {name: unbound(name if name == "self" else spelled(name), prefix * (name != "self")) for name in needs}
    if _definition(function) or isinstance(function, Class):
        return follower.call(function, (), values, 0)
    return follower.call(function, list(values.values()), {}, 0)


def _definition(function: Held) -> Definition | None:
    inner = function.function if isinstance(function, Partial) else function
    return _definition(inner) if isinstance(inner, Partial) else inner if isinstance(inner, Definition) else None


def _open_arguments(function: Held) -> list[str]:
    """Those that have no value. None is no value for an input."""
    if not (definition := _definition(function)):
        return list(library.inputs_of(function)) if isinstance(function, Dotted | Partial) else []
    arguments = list(defaults_of(definition.node).items())
    if isinstance(function, Partial):
        arguments = [each for each in arguments[len(function.before) :] if each[0] not in function.keywords]
    required = [name for name, default in arguments if default is None]
    unset = [name for name, default in arguments if isinstance(default, ast.Constant) and default.value is None]
    for fits in (is_a_label, is_a_prediction):
        required += [] if any(map(fits, required)) or len(required) > 1 else list(filter(fits, unset))[:1]
    return required


def _first_of(results: tuple[Held, ...], function: Held) -> Held:
    """A loss may come with its gradient or its parts, but a booster's objective gives slopes alone."""
    if len(values := [each for each in results if not isinstance(each, str | bool)]) == 1:
        return values[0]
    definition = _definition(function)
    returns = [each for each in ast.walk(definition.node) if isinstance(each, ast.Return)] if definition else []
    firsts = [each.value.elts[0] for each in returns if isinstance(each.value, ast.Tuple)]
    if firsts and all(re.fullmatch(r"(?i)(?!.*grad|d_?l).*(?:loss|cost).*|[jl]", ast.unparse(x)) for x in firsts):
        return results[0]
    raise UnreadableError("This function returns several values. Return the loss alone, and not its slopes.")


def excerpt(program: Program, name: str) -> str:
    """The definition with this name, and what it needs from its file, without docstrings and comments."""
    kept: list[ast.stmt] = []
    wanted, pending = set(), {name}
    while pending:
        wanted |= pending
        kept = [each for each in program.statements if not wanted.isdisjoint(_names_set(each))]
        pending = {used for each in kept for used in _names_used(each)} - wanted
    for node in (node for each in kept for node in ast.walk(each)):
        if isinstance(node, _Named) and ast.get_docstring(node) and node.body[1:]:
            del node.body[0]
    is_last = isinstance(kept[-1], _Named) and kept[-1].name == name
    return "\n".join([*map(ast.unparse, kept), *([] if is_last else [name])])


def _names_set(statement: ast.stmt) -> set[str]:
    if isinstance(statement, _Named):
        return {statement.name}
    if isinstance(statement, ast.Import | ast.ImportFrom):
        return {each.asname or each.name.split(".")[0] for each in statement.names}
    if isinstance(statement, ast.If | ast.Try):
        inner = [] if "__main__" in ast.unparse(statement)[:30] else ast.iter_child_nodes(statement)
        return {name for each in inner if isinstance(each, ast.stmt) for name in _names_set(each)}
    stored = (each for each in ast.walk(statement) if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Store))
    return {each.id for each in stored} if isinstance(statement, ast.Assign | ast.AnnAssign | ast.AugAssign) else set()


def defined_names(program: Program) -> list[str]:
    return [each.name for each in program.statements if isinstance(each, _Named)]
