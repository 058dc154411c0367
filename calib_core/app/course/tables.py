"""TOML as a course uses it: each value is checked as it is taken, and each mistake is kept with its line."""

import re
import tomllib
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from difflib import get_close_matches
from typing import Any, TypeVar

from calib_core._util.errors import InputError
from calib_core.app.course.folder import Contents, Mistake, Passage

T = TypeVar("T")
KeyPath = tuple[str | int, ...]
_KINDS = {str: "text in quotes", list: "a list", bool: "true or false", float: "a number", dict: "a table"}
_ESCAPES = {"\b": "b", "\f": "f", "\n": "n", "\r": "r", "\t": "t"}
_SPOILT_COMMAND = re.compile(r"[\b\f\r\t][A-Za-z]+|\n(?:u|e|eq|eg|abla|ot|otin)(?![A-Za-z])")
_SINGLE_QUOTES = "Put text that has backslashes in single quotes."


class TomlTable:
    """One table of a file. After a mistake a value is empty, so that reading goes on and finds the next mistake.

    >>> table = TomlTable.parse("course.toml", "\\ntitle = 3")
    >>> table.value("title", str), str(table.mistakes[0])
    ('', 'course.toml, line 2: The key title must be text in quotes.')
    """

    def __init__(self, values: dict[str, Any], file: str, source: str, lines: dict[KeyPath, int]) -> None:
        self.values, self._file, self._source, self._lines = values, file, source, lines
        self._path: KeyPath = ()
        self._misspelt: set[str] = set()
        self._parts: list[TomlTable] = []
        self._mistakes: list[Mistake] = []
        self._passages: list[Passage] = []

    @staticmethod
    def parse(file: str, source: str, is_forgiving: bool = False) -> "TomlTable":
        """The file's top table. If it is not valid TOML, it has that mistake and no values.

        With `is_forgiving`, it has what can be read without the line that is at fault.
        """
        try:
            return TomlTable(tomllib.loads(source), file, source, _lines_of_keys(source))
        except tomllib.TOMLDecodeError as error:
            mistake = _syntax_mistake(file, source, str(error))
        rest = ("" if number == mistake.line else line for number, line in enumerate(source.split("\n"), 1))
        table = TomlTable.parse(file, "\n".join(rest) if is_forgiving else "")
        table._mistakes = [mistake]
        return table

    @property
    def mistakes(self) -> list[Mistake]:
        """Its own, and those of the tables taken from it."""
        return sorted([*self._mistakes, *(mistake for part in self._parts for mistake in part.mistakes)])

    @property
    def passages(self) -> list[Passage]:
        return [*self._passages, *(passage for part in self._parts for passage in part.passages)]

    def giving(self, *items: T) -> Contents[T]:
        return Contents(items, tuple(self.mistakes), tuple(self.passages))

    def line(self, key: str = "") -> int:
        """The line of a key, or else of the nearest table around it."""
        path = (*self._path, key)
        return next((self._lines[path[:end]] for end in range(len(path), 0, -1) if path[:end] in self._lines), 1)

    def fault(self, key: str, cause: str) -> None:
        self._mistakes.append(Mistake(self._file, self.line(key), cause))

    @contextmanager
    def blaming(self, key: str) -> Iterator[None]:
        """An InputError inside is a mistake in this key."""
        try:
            yield
        except InputError as error:
            self.fault(key, str(error))

    def allow(self, *keys: str) -> None:
        for key in self.values:
            if key not in keys:
                self._misspelt.update(get_close_matches(key.lower(), keys, 1))
                self.fault(key, not_among(key, keys, "key"))

    def value(self, key: str, kind: type[T], default: T | None = None) -> T:
        """With no `default`, the key must be there."""
        value = self.values.get(key, default)
        if kind is float and type(value) is int:
            value = float(str(value))
        if isinstance(value, kind):
            return value
        if value is not None:
            self.fault(key, f"The key {key} must be {_KINDS[kind]}.")
        elif key not in self._misspelt:
            self.fault(key, f"The key {key} is missing.")
        return kind() if default is None else default

    def texts(self, key: str, default: Sequence[str] | None = None) -> tuple[str, ...]:
        items = self.value(key, list, None if default is None else list(default))
        if not all(isinstance(item, str) for item in items):
            self.fault(key, f"Each item of {key} must be text in quotes.")
            return ()
        return tuple(items)

    def markdown(self, key: str, default: str | None = None) -> str:
        return self.noted(key, self.value(key, str, default))

    def noted(self, key: str, markdown: str) -> str:
        """Mends a text's formulas, and keeps it among the `passages`, whose links can then be checked."""
        markdown = re.sub(r"\$\$?[^$]+\$\$?", lambda formula: self._with_backslashes(formula[0]), markdown)
        self._passages.append(Passage(self._file, self.line(key), markdown, self._source))
        return markdown

    def names(self, key: str, known: Collection[str], what: str, default: Sequence[str] | None) -> tuple[str, ...]:
        """A list of names from `known`, each once."""
        names = tuple(dict.fromkeys(self.texts(key, default)))
        for name in names:
            if name not in known:
                self.fault(key, not_among(name, known, what))
        return names

    def table(self, key: str) -> "TomlTable":
        return self._part(self.value(key, dict, {}), key)

    def tables(self, key: str) -> list["TomlTable"]:
        items = self.values.get(key, [])
        if not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
            self.fault(key, f"Each of the {key} must be a table headed [[{key}]], with two brackets.")
            return []
        return [self._part(item, key, at) for at, item in enumerate(items)]

    def _part(self, values: dict[str, Any], *path: str | int) -> "TomlTable":
        part = TomlTable(values, self._file, self._source, self._lines)
        part._path = (*self._path, *path)
        self._parts.append(part)
        return part

    def formula(self, key: str, default: str | None = None) -> str:
        return self._with_backslashes(self.value(key, str, default))

    def _with_backslashes(self, formula: str) -> str:
        r"""Between double quotes, \frac and \nu are valid TOML: a control character, then "rac" or "u"."""

        def restored(found: re.Match[str]) -> str:
            command = f"\\{_ESCAPES[found[0][0]]}{found[0][1:]}"
            return command if command in self._source and found[0] not in self._source else found[0]

        return _SPOILT_COMMAND.sub(restored, formula)


def not_among(name: str, known: Collection[str], what: str) -> str:
    return f"{name[:40]} is not a {what} here. " + (f"Choose from {', '.join(known)}." if known else "There is none.")


def _syntax_mistake(file: str, source: str, message: str) -> Mistake:
    cause, _, place = message.rpartition(" (at ")
    lines = source.rstrip().split("\n")
    number = int(found[1]) if (found := re.match(r"line (\d+)", place)) else _unfinished_line(lines)
    line, hint = "".join(lines[number - 1 : number]), ""
    if re.search(r"^\s*[“”„‘’]|[=\[,]\s*[“”„‘’]", line):
        hint = " Use straight quotes, not curly ones."
    elif "\xa0" in line:
        hint = " The line has a non-breaking space; type a plain one."
    elif "\\" in cause or "hex value" in cause:
        hint = f" {_SINGLE_QUOTES}"
    elif re.search(r"=\s*'[^']*'[^']*\S[^']*'", line):
        hint = " Put text that has an apostrophe between ''' and '''."
    return Mistake(file, number, f"This is not valid TOML: {cause or message}.{hint}")


def _statements(lines: Sequence[str]) -> Iterator[tuple[int, int, dict[str, Any]]]:
    """Each run of lines that is TOML by itself: its first and last line, and its value. tomllib keeps no places."""
    start = 0
    for end, line in enumerate(lines, 1):
        if end > start + 1 and not re.search(r"'''|\"\"\"|[\]}]", line):
            continue
        try:
            value = tomllib.loads("\n".join(lines[start:end]))
        except tomllib.TOMLDecodeError:
            continue
        yield start + 1, end, value
        start = end


def _unfinished_line(lines: Sequence[str]) -> int:
    return min(len(lines), 1 + max((end for _, end, _ in _statements(lines)), default=0))


def _lines_of_keys(source: str) -> dict[KeyPath, int]:
    found: dict[KeyPath, int] = {}
    table: KeyPath = ()
    lines = source.split("\n")
    for number, _, value in _statements(lines):
        if not lines[number - 1].lstrip().startswith("["):
            for key in value:
                found.setdefault((*table, key), number)
            continue
        table, inner = (), value
        while isinstance(inner, dict) and inner:
            ((key, inner),) = inner.items()
            table = (*table, key)
            found.setdefault(table, number)
        if isinstance(inner, list):
            table = (*table, sum(path[:-1] == table for path in found))
            found[table] = number
    return found
