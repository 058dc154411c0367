"""Whether a text is Python, and its syntax tree, however it was cut out of a file, a chat or a prompt."""

import ast
import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from calib_core._util.errors import InputError
from calib_core.formula.code.library import is_only_in_code
from calib_core.formula.reading.normalise import Source, rules

MAX_CHARACTERS, MAX_LINES = 10_000, 300

_TYPOGRAPHY = str.maketrans("−–\u00a0‘’“”·×", "-- ''\"\"**")
_CLEANING = rules(
    (r"[\u200b\ufeff]|\r(?=\n)", "", ""),
    (r"\r", "\n", ""),
    (r"(?m)^[ \t]*```\w*[ \t]*$|^(?:>>>|\.\.\.)(?: |$)|\A\s*`+|`+\s*\Z", "", ""),
    (r"\^", "**", ""),
    ("²", "**2", ""),
)
# What a blackboard allows: a head such as L(y, t) =, and the product 2z wherever its reach is in no doubt.
_BLACKBOARD = rules(
    (r"\A\s*\w+\(([\w\s,=.-]*)\)\s*=(?!=)", "lambda ", ":"),
    (r"(?<![\w./])(?<!\*\*)(?<!/ )(?<!\*\* )(?<!\*\*-)(\d+(?:\.\d+)?)(?![eE][-+]?\d)(?=[A-Za-z(])", "", "*"),
)
_CONTINUED = rules((r"\s*\n\s*(?=[-+*/])|(?<=[-+*/])[ \t]*\n\s*", " ", ""))
_STATEMENT = re.compile(r"(?m)^\s*(?:def \w+\s*\(|class \w+\s*[(:]|import \w|from [\w.]+ import |return\b)")
_ASSIGNMENT = re.compile(r"(?m)^\s*([\w.]+)\s*[-+*/]?=(?!=)")


@dataclass(frozen=True)
class Program:
    """`text` as it was typed, the `source` that was parsed, and its statements."""

    text: str
    source: Source
    statements: list[ast.stmt]

    @property
    def is_one_formula(self) -> bool:
        first, *others = self.statements
        return not others and isinstance(first, ast.Expr | ast.Assign | ast.Return)

    @cached_property
    def nodes(self) -> list[ast.AST]:
        return [node for statement in self.statements for node in ast.walk(statement)]

    @cached_property
    def plain_names(self) -> set[str]:
        """Those that stand somewhere with no dot and no bracket after them."""
        followed = {node.value for node in self.nodes if isinstance(node, ast.Attribute)}
        followed |= {node.func for node in self.nodes if isinstance(node, ast.Call)}
        return {node.id for node in self.nodes if isinstance(node, ast.Name) and node not in followed}

    def position(self, node: ast.AST) -> int:
        """Where a node starts in the typed text."""
        return _position(self.source, getattr(node, "lineno", 1), getattr(node, "col_offset", 0))

    def placed(self, message: str, position: int) -> str:
        """The message with its line, if there are several."""
        return f"Line {self.text.count(chr(10), 0, position) + 1}: {message}" if "\n" in self.text.strip() else message

    def refusal(self, message: str, position: int | None) -> InputError:
        if position is None:  # The fault is in the whole, which ends with the last statement.
            return InputError(message, self.text, self.position(self.statements[-1]))
        return InputError(self.placed(message, position), self.text, position)


def program_in(text: str, most_characters: int = MAX_CHARACTERS, most_lines: int = MAX_LINES) -> Program | None:
    """The text as Python, or None if it is mathematical notation. Faulty Python raises `InputError`.

    >>> [bool(program_in(text)) for text in ("max(0, 1 - a)", "(1 - a).relu()", "z = y*t; exp(-z)", "e^{-z}")]
    [False, True, True, False]
    """
    is_surely_python = _STATEMENT.search(text[:most_characters]) is not None
    for size, most, unit in ((len(text), most_characters, "characters"), (text.count("\n") + 1, most_lines, "lines")):
        if size > most and is_surely_python:
            raise InputError(f"The code is too long: {size:,} {unit}, and the limit is {most:,}.", text, 0)
        if size > most:
            return None
    faults = []
    for source in _attempts(text):
        try:
            with warnings.catch_warnings(action="ignore"):
                program = Program(text, source, ast.parse(source.text).body)
            return program if program.statements and (is_surely_python or _has_python_in_it(program)) else None
        except SyntaxError as error:
            column = max((error.offset or 1) - 1, 0)
            faults.append((_position(source, error.lineno or 1, column), f"This is not valid Python: {error.msg}."))
        except (ValueError, RecursionError, MemoryError):
            faults.append((0, "This code is nested too deeply, or holds a character that Python does not allow."))
    if not is_surely_python and (len(_ASSIGNMENT.findall(text)) < 2 or "\\" in text):
        return None
    position, message = max(faults, key=lambda fault: fault[0])
    raise Program(text, Source("", []), []).refusal(message, position)


def _attempts(text: str) -> Iterator[Source]:
    """The text, and then the same with more and more mended."""
    source = Source(text.translate(_TYPOGRAPHY), list(range(len(text))))
    source.rewrite(_CLEANING)
    assigned = _ASSIGNMENT.findall(source.text)
    # Lines are one formula unless a later one uses what the first assigns.
    uses = sum(len(re.findall(rf"(?<![\w.]){re.escape(name)}\b", source.text)) for name in assigned)
    if uses < 2 and not _STATEMENT.search(source.text) and "#" not in text:
        source.rewrite(_CONTINUED)
    source = _dedented(source, 0)
    yield source
    # A selection often starts at the first word, and so leaves out the first line's indentation.
    yield _dedented(_dedented(source, 0, 1), 1)
    source = Source(re.sub(r"\A(\s*\w+\([\w\s,]*);", r"\1,", source.text), [*source.origins])
    source.rewrite(_BLACKBOARD)
    yield source


def _dedented(source: Source, start: int, stop: int | None = None) -> Source:
    """Without the indentation of the least indented among these lines of code."""
    lines = list(re.finditer(r"(?m)^([ \t]*)[^\s#]", source.text))[start:stop]
    # The first line's own is enough, and a docstring or a bracket may hold lines further left.
    depth = len(lines[0][1]) if lines and not start else min((len(line[1]) for line in lines), default=0)
    dropped = {line.start() + at for line in lines for at in range(min(depth, len(line[1])))}
    kept = [at for at in range(len(source.text)) if at not in dropped]
    return Source("".join(source.text[at] for at in kept), [source.origins[at] for at in kept])


def _has_python_in_it(program: Program) -> bool:
    """Whether it holds anything that a blackboard does not."""
    first, *others = program.statements
    if others and not all(isinstance(statement, ast.Expr) for statement in program.statements):
        return True
    if isinstance(first, ast.If | ast.For | ast.While | ast.With) or re.search(r"\blambda\b[\w\s,=.-]*:", program.text):
        return True
    for node in program.nodes:
        match node:
            case ast.Attribute() | ast.Constant(None | str()):
                return True
            case ast.Call(ast.Name(name), args, keywords) if is_only_in_code(name) or (args and keywords):
                return True
    return False


def _position(source: Source, line: int, column: int) -> int:
    """`column` counts bytes, as `ast` does."""
    lines = source.text.split("\n")[:line]
    start = sum(len(each) + 1 for each in lines[:-1])
    at = start + len(lines[-1].encode(errors="replace")[:column].decode(errors="ignore"))
    return source.origins[min(at, len(source.origins) - 1)] if source.origins else 0
