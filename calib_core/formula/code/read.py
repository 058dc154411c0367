"""From Python source to a reading of the loss in it."""

import ast
import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress

from calib_core._util.errors import InputError
from calib_core.formula.code.batch import REDUCTIONS, of_one_example, reduced
from calib_core.formula.code.entry import defined_names, excerpt, loss_in
from calib_core.formula.code.memory import Memory
from calib_core.formula.code.names import is_a_prediction, is_a_setting
from calib_core.formula.code.roles import label_and_prediction
from calib_core.formula.code.source import Program, program_in
from calib_core.formula.code.statements import Follower
from calib_core.formula.code.values import (
    ATTRIBUTE,
    DEFAULT,
    MATHEMATICAL,
    ManyClassesError,
    UnreadableError,
    names_in,
    position_of,
    unmarked,
)
from calib_core.formula.conventions import Convention, converted
from calib_core.formula.reading import vocabulary
from calib_core.formula.reading.draft import Draft, Reading
from calib_core.formula.reading.limits import MAX_PARAMETERS, check_size
from calib_core.formula.reading.review import label_fault, needs_zero_one_labels
from calib_core.formula.rewriting import settled, side_of
from calib_core.formula.tree import (
    LABEL,
    MARGIN,
    SCORE,
    Call,
    Node,
    Number,
    Parameter,
    substitute,
    variables_in,
    walk,
)

MAX_FILE_CHARACTERS, MAX_FILE_LINES = 300_000, 10_000
_RUN_TOGETHER = re.compile(r"[A-Za-z]{1,2}[atzuvmxsf]|[atzuvmx][A-Za-z]")


def read_code(text: str, given: Collection[str] = (), one_side: bool = False) -> Reading | None:
    """The loss in a text, in that text's own labels and prediction. None if the text is mathematical notation.

    >>> reading = read_code("def hinge(scores, labels, m=1):\\n    return (m - labels*scores).relu().mean()")
    >>> reading.variables, reading.starts
    (('labels', 'scores'), {'m': 1})
    """
    program = program_in(text)
    if program is None or _has_letters_run_together(program, given, one_side):
        return None
    try:
        return _read(program, given, one_side)
    except InputError:
        if _may_be_notation(program):
            return None
        raise


def definition_in(text: str, name: str = "") -> str:
    """A file's function or class with this name, and what it needs, as a text for `Loss.parse`.

    Without a `name` it is the whole text. A fault raises `InputError`, with its line in the file.

    >>> print(definition_in("import os\\ndef f(z):\\n    return g(z)\\ndef h(z):\\n    return -z", "h"))
    def h(z):
        return -z
    """
    if not name:
        return text
    program = program_in(text, MAX_FILE_CHARACTERS, MAX_FILE_LINES)
    if program is None or name not in defined_names(program):
        known = ", ".join(defined_names(program)[:20]) if program else ""
        raise InputError(f"The file has no function or class {name}. It has: {known or 'none'}.")
    _read(program, (), False, name)
    return excerpt(program, name)


def _has_letters_run_together(program: Program, given: Collection[str], one_side: bool) -> bool:
    """np.exp(-ka) is valid Python, but means k·a."""
    names = (name for name in program.plain_names if name not in given and not is_a_setting(name))
    if program.is_one_formula and any(map(_RUN_TOGETHER.fullmatch, names)):
        with suppress(InputError):
            return bool(Draft(program.text, given, one_side).literally())
    return False


def _may_be_notation(program: Program) -> bool:
    """np.exp(-a)(1 - a) and np.exp(-a)*1[a < 0] are valid Python too, but hold a product and an indicator."""
    for node in program.nodes if program.is_one_formula else ():
        match node:
            case ast.Call(ast.BinOp() | ast.Constant()) | ast.Subscript(ast.Constant() | ast.BinOp() | ast.Name("I")):
                return True
            case ast.Call(ast.Name(name) | ast.Call(ast.Name(name) | ast.Attribute(_, name))):
                if len(name) == 1 or (name.islower() and isinstance(node.func, ast.Call)):
                    return True
    return False


@contextmanager
def _pointing(program: Program) -> Iterator[None]:
    try:
        yield
    except RecursionError:
        raise program.refusal("This code is nested too deeply.", None) from None
    except InputError as error:
        raise program.refusal(str(error), error.position if isinstance(error, UnreadableError) else None) from None


def _read(program: Program, given: Collection[str], one_side: bool, name: str = "") -> Reading:
    with _pointing(program):
        memory = Memory(given)
        value, declared, title = loss_in(Follower(program, memory), name)
        end = program.position(program.statements[-1])
        mean = reduced("mean", value, end).node
        label, prediction = label_and_prediction(unmarked(mean), declared, given)
        if one_side and label:
            raise InputError(
                f"One side of a loss has a fixed label, so it cannot use {label}. Write it in the score t."
            )
        roles: dict[Node, Node] = {Parameter(label): LABEL, Parameter(prediction): SCORE}
        on_batch = substitute(mean, lambda leaf: roles.get(leaf, leaf))
        tree = of_one_example(on_batch, end)
        _refuse_a_sum_over_classes(on_batch, tree)
        label, prediction = (each.removeprefix(ATTRIBUTE) for each in (label, prediction))
        tree, starts, constants = _with_parameters(tree, memory, {label, prediction})
        if not one_side and _is_the_margin(tree, label, prediction):
            tree = substitute(tree, lambda leaf: MARGIN if leaf == SCORE else leaf)
        elif fault := label_fault(tree):
            raise InputError(fault)
        check_size(tree)
    kept = ", ".join(f"{name} = {value:g}" for name, value in constants.items())
    notes = [*([f"Kept constant: {kept}."] if kept else []), *_stopped_gradients(program, on_batch)]
    variables = tuple(filter(None, (label, prediction)))
    return Reading(tree, starts, variables, tuple(notes), title=title and f"{title}()", is_code=True)


def _is_the_margin(tree: Node, label: str, prediction: str) -> bool:
    if not label or prediction not in vocabulary.EXPLICIT_MARGINS:
        return not label
    return not needs_zero_one_labels(tree) and not label_fault(substitute(tree, lambda x: MARGIN if x == SCORE else x))


def _refuse_a_sum_over_classes(on_batch: Node, tree: Node) -> None:
    """With labels in one-hot form, −Σ y·log p gives the label 0 no term of its own."""
    calls = [node for node in walk(on_batch) if isinstance(node, Call)]
    sums = [node for node in calls if node.op in REDUCTIONS and node is not on_batch]
    has_a_log = any(node.op == "log" and LABEL not in walk(node) for node in calls)
    is_one_sided = LABEL in walk(tree) and not variables_in(side_of(converted(tree, Convention("01")), -1))
    if sums and has_a_log and is_one_sided:
        raise ManyClassesError("This sums y·log p and has no term in 1 − y", position_of(sums[-1]))


def _with_parameters(tree: Node, memory: Memory, taken: set[str]) -> tuple[Node, dict[str, float], dict[str, float]]:
    """The tree with its parameters' own names, the starts of the sliders, and the defaults that stay numbers."""
    found = names_in(tree)
    keys = [key for key in found if key not in memory.starts] + [key for key in memory.starts if key in found]
    names: dict[str, str] = {}
    for key in keys:
        name = key.removeprefix(DEFAULT).removeprefix(ATTRIBUTE).rstrip("_")
        if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]{0,37}", name):
            raise InputError(f"{name[:40]} cannot name a parameter. Use at most 38 Latin or Greek letters and digits.")
        while name in (*taken, *names.values(), "y") or (key != name and name in MATHEMATICAL):
            name += "2"
        names[key] = name
    sliders = [key for key in keys if key not in memory.starts or names[key] in memory.given]
    if other := next((names[key] for key in sliders if is_a_prediction(key) and names[key] not in memory.given), ""):
        raise InputError(f"{other} is a second prediction. Give a loss of one label and one prediction.")
    sliders += [key for key in keys if key not in (*sliders, *memory.fixed)][: max(MAX_PARAMETERS - len(sliders), 0)]
    if fixed := next((names[key] for key in sliders if key in memory.fixed), ""):
        raise InputError(f"{fixed} cannot be given a value: the code can be read only with its default.")
    leaves: dict[Node, Node] = {
        Parameter(key): Parameter(names[key]) if key in sliders else Number(float(memory.starts[key])) for key in keys
    }
    values = {key: memory.starts[key] for key in keys if key in memory.starts}
    starts, constants = ({names[k]: x for k, x in values.items() if (k in sliders) is kept} for kept in (True, False))
    return settled(substitute(tree, lambda leaf: leaves.get(leaf, leaf))), starts, constants


def _stopped_gradients(program: Program, on_batch: Node) -> Iterator[str]:
    for node in walk(on_batch):
        match node:
            case Call("@stopped", (value, Number(position))) if SCORE in walk(value):
                note = "A gradient is stopped. Calib judges the loss's values, and training may end at another minimum."
                yield program.placed(note, int(position))
                return
