"""Reads course.toml: the course's title, its opening words, and the losses that it names."""

import re
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from functools import lru_cache

from calib_core._util.errors import InputError
from calib_core.app.course import folder
from calib_core.app.course.folder import Contents
from calib_core.app.course.tables import TomlTable
from calib_core.losses import catalog

FILE = "course.toml"
MAX_LOSSES = 30
_KEYS = ("title", "about", "app", "id", "notes", "solutions")
# Nothing that could be taken for a formula.
_NAME = re.compile(r"(?=.*[^\W\d_]{3})\w[\w '’.-]{2,39}")


@dataclass(frozen=True)
class NamedLoss:
    name: str
    formula: str
    line: int = field(default=0, compare=False)


Names = tuple[NamedLoss, ...]


@dataclass(frozen=True)
class Front:
    """`about` is Markdown. `app` is the address at which the course is served, if it is.

    `id` keeps its students' progress apart from that in other courses.
    """

    title: str
    about: str = ""
    app: str = ""
    losses: Names = ()
    id: str = ""
    has_public_notes: bool = False
    withholds_solutions: bool = False


@folder.sealable
def read_front() -> Contents[Front]:
    """Always one item. A course with no title takes its folder's name.

    >>> read_front().items[0].title
    'Surrogate losses and calibration'
    """
    found = folder.read_if_there(FILE, _parse)
    front = found.items[0] if found.items else Front("")
    titled = replace(front, title=front.title or folder.current().name, id=front.id or folder.current().name)
    return Contents((titled,), found.mistakes, found.passages)


def named_losses() -> Names:
    return read_front().items[0].losses


def formula_for(text: str, names: Names) -> str:
    """The formula that a course calls `text`, or else `text`. A misspelt name raises InputError.

    >>> formula_for(" Soft  hinge", (NamedLoss("soft hinge", "max(0, 1 - a)^1.5"),))
    'max(0, 1 - a)^1.5'
    """
    known = {_key(each.name): each for each in names}
    if named := known.get(_key(text)):
        return named.formula
    could_be_a_name = re.fullmatch(r"[^\W\d]{2,}(?:[ -][^\W\d]{2,})*", text.strip()) and not catalog.find(text)
    for near in get_close_matches(_key(text), known, 1, 0.8) if could_be_a_name else ():
        raise InputError(f"There is no loss called “{text.strip()}”. Did you mean {known[near].name}?")
    return text


def name_for(formula: str, names: Names) -> str:
    """What a course calls this text, or "" if it has no name for it."""
    return next((each.name for each in names if each.formula == formula.strip()), "")


def _key(name: str) -> str:
    return " ".join(name.casefold().split())


@lru_cache(maxsize=8)
def _parse(file: str, source: str) -> Contents[Front]:
    # Other files use its losses, so one bad line must not take them all away.
    table = TomlTable.parse(file, source, is_forgiving=True)
    table.allow(*_KEYS, "losses")
    app = table.value("app", str, "").strip()
    if app and not re.fullmatch(r"https?://[^\s?#]+", app):
        table.fault("app", "app must be the address of the app's first page, such as https://example.org/calib/.")
        app = ""
    words = table.value("title", str, ""), table.markdown("about", ""), app, _losses(table), table.value("id", str, "")
    notes, solutions = _choice(table, "notes", "private", "public"), _choice(table, "solutions", "shown", "withheld")
    # A slip in the line that withholds them must not give them away.
    is_doubtful = table.mistakes and table.values.get("solutions") != "shown" and re.search(r"(?im)^\s*solu", source)
    return table.giving(Front(*words, notes == "public", solutions == "withheld" or bool(is_doubtful)))


def _choice(table: TomlTable, key: str, *options: str) -> str:
    if (value := table.value(key, str, options[0])) not in options:
        table.fault(key, f'The key {key} must be "{options[0]}" or "{options[1]}".')
    return value


def _losses(front: TomlTable) -> Names:
    table, losses = front.table("losses"), list[NamedLoss]()
    for name in table.values:
        if not isinstance(formula := table.values[name], str) or not formula.strip():
            table.fault(name, "A loss is written as \"its name\" = 'its formula'.")
        elif name in _KEYS:
            table.fault(name, f"The key {name} belongs above the line [losses].")
        elif not _NAME.fullmatch(name):
            table.fault(name, "A loss's name is a word or a few, in 3 to 40 letters, digits, spaces and hyphens.")
        elif (entry := catalog.find(name)) or any(_key(each.name) == _key(name) for each in losses):
            table.fault(name, f"The name {name} is taken{f' by the catalogue, for {entry.name}' if entry else ''}.")
        elif len(losses) == MAX_LOSSES:
            table.fault(name, f"A course can name at most {MAX_LOSSES} losses.")
        else:
            losses.append(NamedLoss(name.strip(), table.formula(name).strip(), table.line(name)))
    return tuple(losses)
