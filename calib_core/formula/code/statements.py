"""Follow Python statements, and the calls of what they define."""

from __future__ import annotations

import ast
import re
from collections import ChainMap
from collections.abc import Sequence
from functools import partial

from calib_core.formula.code import arrays, library
from calib_core.formula.code.batch import with_part_set
from calib_core.formula.code.expressions import BASE_LOSS, LOOP, Evaluator
from calib_core.formula.code.memory import RAISED
from calib_core.formula.code.names import is_an_input, spelled
from calib_core.formula.code.values import (
    ATTRIBUTE,
    BATCH_SIZE,
    Class,
    Definition,
    Dotted,
    Held,
    Instance,
    Partial,
    Scalar,
    Scope,
    Shape,
    Unbound,
    UnreadableError,
    marked,
    needed,
    number,
    unbound,
)
from calib_core.formula.reading.cases import UNDEFINED
from calib_core.formula.terms import Term

MAX_CALL_DEPTH = 16
# Where loose statements keep the value of the last one.
RESULT = "<result>"
LOSS_METHODS = ("forward", "call", "__call__", "construct", "hybrid_forward", "loss", "compute_loss")
_GOES_ON = object()
# Where a class keeps the names that a dataclass takes as arguments.
_FIELDS = "<fields>"
_MADE_UP = re.compile(r"[\w.]*\b(?:rand\w*|linspace|arange)\b[\w.]*\(.*|(?:[\w.]+\()?\[[-\d. ]+,[-\d., ]+\].*")
_HARMLESS = re.compile(
    r"(?:.*\.)?_*(?:p?print|assert|check|validate|verify|warn|log_api|save_for|(?:clip|retain|zero|apply)_grad)\w*"
    r"|.*\.step|self\.log\w*|(?:\w+\.)*_?(?:(?i:logg\w+)|log|summary|debug\w*)\.[\w.]+"
)
_PLAIN_DECORATORS = re.compile(
    r"(?i)static|classmethod|property|jit|script|function|register|export|vmap|vectorize|compile|wraps|typecheck"
    r"|typed|dataclass|override|autocast|dispatch|compact"
)
_MODELS = re.compile(r"(?i)(?:self\.)?(?:f|model|net|network|classifier|clf)(?:\.(?:forward|apply|predict\w*))?")


class Follower(Evaluator):
    _depth = 0

    def run(self, statements: Sequence[ast.stmt], scope: Scope) -> Held:
        """What the statements return, `RAISED`, or else what they leave as their result."""
        for at, statement in enumerate(statements):
            self.memory.step()
            # Where only one branch returns, the other goes on with what follows.
            if isinstance(statement, ast.If) and _returns(statement):
                branches = ([*branch, *statements[at + 1 :]] for branch in (statement.body, statement.orelse))
                then, otherwise = (partial(self._ending, branch, scope) for branch in branches)
                return self.chosen(self.test(statement.test, scope), then, otherwise)
            if isinstance(statement, ast.With | ast.Try) and _returns(statement):
                return self.run([*statement.body, *statements[at + 1 :]], scope)
            try:
                if (outcome := self._run(statement, scope)) is not _GOES_ON:
                    return outcome
            except UnreadableError as error:
                error.position = self.program.position(statement) if error.position is None else error.position
                if _returns(statement):
                    return error
                self._spoil(statement, error, scope)
        return _GOES_ON

    def _ending(self, statements: Sequence[ast.stmt], scope: Scope) -> Held:
        outcome = self.run(statements, scope)
        return scope.maps[0].get(RESULT, Term(UNDEFINED)) if outcome is _GOES_ON else outcome

    def result(self, statements: Sequence[ast.stmt], scope: Scope) -> Held:
        """What a function's body or loose statements come to. None if that is nothing."""
        outcome = self.run(statements, scope)
        if outcome is RAISED:
            raise UnreadableError("With its defaults, this code raises an error.")
        return scope.maps[0].get(RESULT) if outcome is _GOES_ON else outcome

    def _run(self, statement: ast.stmt, scope: Scope) -> Held:
        result = _GOES_ON
        match statement:
            case ast.Return(value):
                return value and self.held(value, scope)
            case ast.Expr(ast.Call(ast.Attribute(loss, "backward"))) if not self._depth:
                return self.held(loss, scope)
            case ast.Raise():
                return RAISED
            case ast.If(_, [*_, ast.Raise()], []) | ast.Expr(ast.Constant(str())) | ast.AnnAssign(value=None):
                pass
            case ast.If(test, body, otherwise):
                return self.chosen(self.test(test, scope), *(partial(self.run, x, scope) for x in (body, otherwise)))
            case ast.With() | ast.Try():
                return self._block(statement, scope)
            case ast.Assign([ast.Name(name)], ast.Call(model)) if _is_a_model(model, scope) and is_an_input(name):
                scope[name] = unbound(name)
            case ast.Assign([ast.Name(name)], value) if not self._depth and self._stands_in(name, value, scope):
                scope[name] = unbound(name)
            case ast.Assign(targets, value):
                result = self.held(value, scope)
                for target in targets:
                    self._assign(target, result, scope)
            case ast.AnnAssign(target, _, ast.expr() as value):
                self._assign(target, result := self.held(value, scope), scope)
            case ast.AugAssign(target, op, value):
                result = self.arithmetic(op, self.held(target, scope), self.held(value, scope), statement)
                store = self._assign if isinstance(target, ast.Subscript) else self.change
                store(target, self.memory.checked(result), scope)
            case ast.Expr(value):
                result = self._effect(value, scope)
            case ast.FunctionDef() | ast.ClassDef():
                scope[statement.name] = self._defined(statement, scope)
            case ast.Import() | ast.ImportFrom():
                scope.update(_imported(statement))
            case ast.For() | ast.While():
                raise UnreadableError(LOOP)
            case _ if not isinstance(statement, ast.Pass | ast.Assert | ast.Delete):
                raise UnreadableError("This kind of statement is not read.")
        if result is not _GOES_ON and not self._depth:
            last = statement.targets[-1] if isinstance(statement, ast.Assign) else getattr(statement, "target", None)
            scope[RESULT] = self.held(last.value, scope) if isinstance(last, ast.Subscript) else result
        return _GOES_ON

    def _stands_in(self, name: str, value: ast.expr, scope: Scope) -> bool:
        """Whether a script only makes up its data here, or builds its model."""
        if _MODELS.fullmatch(name) and name != "f":
            return isinstance(self.held(value, scope), UnreadableError)
        return is_an_input(name) and bool(_MADE_UP.fullmatch(ast.unparse(value)))

    def _block(self, statement: ast.With | ast.Try, scope: Scope) -> Held:
        before = dict(scope.maps[0])
        outcome = self.run(statement.body, scope)
        if isinstance(statement, ast.With) and "no_grad" in ast.unparse(statement.items[0]):
            for name, value in list(scope.maps[0].items()):
                if value is not before.get(name) and isinstance(value, Term):
                    scope[name] = arrays.stopped(value, at=self.program.position(statement))
        return outcome

    def _effect(self, value: ast.expr, scope: Scope) -> Held:
        """Of a statement that is only an expression. Checks and logging have none."""
        match value:
            case ast.Call(ast.Attribute(_, "__init__")):
                self._initialise_base(value, scope)
            case ast.Call(ast.Attribute(owner, "register_buffer"), [ast.Constant(str(name)), buffer, *_]):
                self._assign(ast.Attribute(owner, name), self.held(buffer, scope), scope)
            case ast.Call(function) if _HARMLESS.fullmatch(ast.unparse(function)):
                self.held(value, scope)
            case _:
                return self.value(value, scope)
        return _GOES_ON

    def _initialise_base(self, call: ast.Call, scope: Scope) -> None:
        """A base class from elsewhere keeps what it is given by name, as PyTorch's and Keras's losses do."""
        base = self.held(call.func, scope)
        if isinstance(base, Partial | Definition):
            self.value(call, scope)
        elif isinstance(instance := scope.get("self"), Instance):
            args, keywords = self._arguments(call, scope)
            named = {arg.id: self.held(arg, scope) for arg in call.args if isinstance(arg, ast.Name)} | keywords
            instance.attributes.update({name: value for name, value in named.items() if name != "self"})
            for kind in instance.kind.lineage():
                if isinstance(kind, Dotted) and library.is_a_class(kind):
                    instance.attributes[BASE_LOSS] = library.called(kind, args, keywords, self.program.position(call))

    def _spoil(self, statement: ast.stmt, reason: UnreadableError, scope: Scope) -> None:
        """Whatever an unread statement may have set or changed is unreadable for the same reason."""
        for node in ast.walk(statement):
            match node:
                case ast.Name(name, ast.Store()) | ast.Subscript(ast.Name(name), _, ast.Store()):
                    self.memory.spoil(scope.get(name) if isinstance(node, ast.Subscript) else None, reason)
                    scope[name] = reason
                case ast.Attribute(ast.Name("self"), name, ast.Store()) if isinstance(scope.get("self"), Instance):
                    scope["self"].attributes[name] = reason
                case ast.Subscript(owner, _, ast.Store()):
                    self.memory.spoil(self.held(owner, scope), reason)
                case ast.Expr(ast.Call(ast.Attribute(ast.Name(name), "append" | "extend"))):
                    scope[name] = reason
                case ast.Expr(ast.Call(function, args)) if not _HARMLESS.fullmatch(ast.unparse(function)):
                    for each in [*args, *([function.value] if isinstance(function, ast.Attribute) else [])]:
                        self.memory.spoil(self.held(each, scope), reason)
        if not self._depth:
            scope[RESULT] = reason

    def _assign(self, target: ast.expr, value: Held, scope: Scope) -> None:
        match target:
            case ast.Name(name):
                scope[name] = value
            case ast.Tuple(targets) | ast.List(targets):
                if isinstance(value, Shape):
                    value = (Term(BATCH_SIZE),) * len(targets)
                if not isinstance(needed(value), tuple) or len(value) != len(targets):
                    raise UnreadableError("This value cannot be taken apart into these names.")
                for each, part in zip(targets, value, strict=True):
                    self._assign(each, part, scope)
            case ast.Attribute(_, "requires_grad" | "__name__" | "__doc__"):
                pass
            case ast.Attribute(owner, name) | ast.Subscript(owner, ast.Constant(str(name))):
                self._set(self.held(owner, scope), name, value, self.program.position(target))
            case ast.Subscript(owner, index):
                whole, mask = number(self.value(owner, scope)), self.mask(index, scope, is_set=True)
                changed = number(value) if mask is None else with_part_set(whole, mask, number(value))
                if getattr(whole.node, "op", "") == "@integer":
                    changed = marked("integer", changed, self.program.position(target))
                self.change(owner, self.memory.checked(changed), scope)
            case _:
                raise UnreadableError("This kind of assignment is not read.")

    def _set(self, owner: Held, name: str, value: Held, at: int) -> None:
        value = self.memory.as_default(spelled(name), value)
        if isinstance(owner, Instance):
            owner.attributes[name] = value
            if base := library.with_attribute(owner.attributes.get(BASE_LOSS), name, value):
                owner.attributes[BASE_LOSS] = base
        elif isinstance(owner, Unbound) and not is_an_input(owner.name):
            self.inputs[ATTRIBUTE + name] = value
        elif (
            changed := owner | {name: value} if isinstance(owner, dict) else library.with_attribute(owner, name, value)
        ):
            self.memory.replace(owner, changed)
        else:
            self.memory.spoil(owner, UnreadableError(f"Setting {name} in this way is not read.", position=at))

    def change(self, target: ast.expr, value: Held, scope: Scope) -> None:
        """Give an array new values in place."""
        match target:
            case ast.Attribute(same, "data") | ast.Call(ast.Attribute(same, "detach")):
                return self.change(same, value, scope)
            case ast.Call(ast.Attribute(same, name)) if name.endswith("_"):
                return self.change(same, value, scope)
            case ast.Subscript(whole, index):  # What a mask picks is a copy.
                return None if self.mask(index, scope, is_set=True) else self.change(whole, value, scope)
        reason = UnreadableError(
            f"This changes {ast.unparse(target)} in place, and another name for the same array is used later. "
            "Write x = x * ... for x *= ..., or change a copy.",
            position=self.program.position(target),
        )
        self.memory.spoil(self.held(target, scope), reason)
        if isinstance(target, ast.Name | ast.Attribute):
            self._assign(target, value, scope)
        return None

    def _defined(self, node: ast.FunctionDef | ast.ClassDef, scope: Scope) -> Held:
        defined: Held
        if isinstance(node, ast.FunctionDef):
            defined = Definition(node, scope)
        else:
            fields = tuple(ast.unparse(each.target) for each in node.body if isinstance(each, ast.AnnAssign))
            defined = Class(node.name, tuple(self._base(each, scope) for each in node.bases), {_FIELDS: fields})
            inside = scope.new_child({"__class__": defined})
            for member in node.body:
                match member:
                    case ast.FunctionDef(name):
                        defined.attributes[name] = self._defined(member, inside)
                    case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), _, ast.expr() as value):
                        defined.attributes[name] = self.memory.as_default(spelled(name), self.held(value, inside))
        for decorator in reversed(node.decorator_list):
            at, name = self.program.position(decorator), ast.unparse(decorator)
            if isinstance(own := scope.get(name), Definition):
                defined = self.call(own, [defined], {}, at)
            elif not _PLAIN_DECORATORS.search(name) or "grad" in name:
                return UnreadableError(f"The decorator {name[:40]} may change the loss. Leave it out.", position=at)
        return defined

    def _base(self, node: ast.expr, scope: Scope) -> Held:
        base = self.held(node, scope)
        return Dotted((base.name,)) if isinstance(base, Unbound) else base

    def call(self, function: Held, args: Sequence[Held], keywords: dict[str, Held], at: int) -> Held:
        match needed(function):
            case Partial(inner, before, after, named):
                return self.call(inner, [*before, *args, *after], named | keywords, at)
            case Unbound(name=name) if function.node.name != name and name in LOSS_METHODS:  # super().forward
                raise UnreadableError(f"Unknown function {name}: its base class is not defined here.")
            case Unbound(name=name) if _MODELS.fullmatch(name) and [type(each) for each in args] == [Unbound]:
                return unbound("score")
            case Unbound(name=name):
                is_attribute = function.node.name != name
                return library.called(Dotted(("self", name) if is_attribute else (name,)), args, keywords, at)
            case Dotted():
                return library.called(function, args, keywords, at)
            case Definition():
                return self._entered(function, args, keywords)
            case Class():
                instance = Instance(function, self.memory.new_store())
                if isinstance(start := self.attribute(instance, "__init__", at), Partial):
                    self.call(start, args, keywords, at)
                else:
                    self._fill(instance, args, keywords, at)
                return instance
            case Instance():
                return self.call(self.loss_method(function), args, keywords, at)
        if not callable(function):
            raise UnreadableError("This is not a function. To multiply, use *.")
        try:
            return function(*args, **keywords)
        except TypeError:
            raise UnreadableError("These arguments do not fit the function.") from None

    def _fill(self, instance: Instance, args: Sequence[Held], keywords: dict[str, Held], at: int) -> None:
        """As a dataclass does."""
        kinds = [kind for kind in instance.kind.lineage() if isinstance(kind, Class)]
        fields = dict.fromkeys(name for kind in kinds[::-1] for name in kind.attributes[_FIELDS])
        if len(args) > len(fields):
            raise UnreadableError("This call has an argument that the class does not take.")
        for name, value in (*zip(fields, args, strict=False), *keywords.items()):
            self._set(instance, name, value, at)
        for name in ("__post_init__", "setup"):
            if isinstance(finish := self.attribute(instance, name, at), Partial):
                self.call(finish, (), {}, at)

    def loss_method(self, instance: Instance) -> Held:
        for name in LOSS_METHODS:
            if not isinstance(method := self.attribute(instance, name, 0), Unbound):
                return method
        raise UnreadableError(f"The class {instance.kind.name} has no method forward, call or __call__.")

    def _entered(self, function: Definition, args: Sequence[Held], keywords: dict[str, Held]) -> Held:
        if self._depth >= MAX_CALL_DEPTH:
            raise UnreadableError(f"A recursion is not read, nor calls more than {MAX_CALL_DEPTH} deep.")
        node, scope = function.node, ChainMap(self.memory.new_store(), *function.scope.maps)
        scope.update(self._parameters(function, args, dict(keywords)))
        self._depth += 1
        try:
            return needed(
                self.value(node.body, scope) if isinstance(node, ast.Lambda) else self.result(node.body, scope)
            )
        finally:
            self._depth -= 1

    def _parameters(self, function: Definition, args: Sequence[Held], keywords: dict[str, Held]) -> dict[str, Held]:
        """The arguments by name. A default that is used becomes a slider, and so does a number that overrules one."""
        declared = function.node.args
        positional = [each.arg for each in (*declared.posonlyargs, *declared.args)]
        bound = dict(zip(positional, args, strict=False))
        for name, default in defaults_of(function.node).items():
            is_passed = name in bound or name in keywords
            if not is_passed and default is None:
                raise UnreadableError(f"This call gives no value for {name}.")
            if name not in bound:
                bound[name] = keywords.pop(name) if is_passed else self.held(default, function.scope)  # type: ignore[arg-type]
            if default is not None and (not is_passed or not self._depth) and isinstance(bound[name], Scalar):
                bound[name] = self.memory.as_default(spelled(name), bound[name])
        for collector, rest in ((declared.vararg, tuple(args[len(positional) :])), (declared.kwarg, keywords)):
            if collector:
                bound[collector.arg] = rest
            elif rest:
                raise UnreadableError("This call has an argument that the function does not take.")
        return bound


def defaults_of(function: ast.FunctionDef | ast.Lambda) -> dict[str, ast.expr | None]:
    """Each named argument, with its default if it has one."""
    declared = function.args
    positional = [*declared.posonlyargs, *declared.args]
    defaults = [*[None] * (len(positional) - len(declared.defaults)), *declared.defaults, *declared.kw_defaults]
    return {each.arg: default for each, default in zip([*positional, *declared.kwonlyargs], defaults, strict=True)}


def _returns(node: ast.AST) -> bool:
    if isinstance(node, ast.FunctionDef | ast.ClassDef):
        return False
    return isinstance(node, ast.Return) or any(map(_returns, ast.iter_child_nodes(node)))


def _is_a_model(function: ast.expr, scope: Scope) -> bool:
    name = ast.unparse(function)
    return bool(_MODELS.fullmatch(name)) and not isinstance(scope.get(name), Definition | Instance)


def _imported(statement: ast.Import | ast.ImportFrom) -> dict[str, Held]:
    if isinstance(statement, ast.Import):
        paths = {each.asname or each.name.split(".")[0]: each for each in statement.names}
        return {name: Dotted(tuple(x.name.split(".")) if x.asname else (name,), True) for name, x in paths.items()}
    module = ("." * statement.level + (statement.module or "")).split(".")
    paths_ = {each.asname or each.name: (module[0] or "own", *module[1:], each.name) for each in statement.names}
    from_math = {name for name, path in paths_.items() if path[-1] in ("e", "pi", "inf")}
    return {name: Dotted(path, True) for name, path in paths_.items() if name not in from_math}
