"""A page's state and its URL form. One table, the dataclass's fields, drives both directions."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any, Self, TypeVar

from calib_core._util.arrays import count, number
from calib_core._util.errors import InputError
from calib_core._util.numerals import typed_number
from calib_core.app.views import lost_plus
from calib_core.formula.code import source

T = TypeVar("T")
Pairs = tuple[tuple[str, float], ...]
MAX_TEXT = source.MAX_CHARACTERS
MAX_KEYS = 64
# A formula may hold commas and bars, but never this.
SEPARATOR = ";;"
_FORMULA_KEYS = ("loss", "neg", "compare", "losses", "claim", "answer", "tried")


class FieldError(InputError):
    """A value that no link could hold. `cause` is the message without the key."""

    def __init__(self, key: str, cause: str) -> None:
        super().__init__(f"About {key[:40]}: {cause}")
        self.cause = cause


@dataclass(frozen=True)
class Codec:
    """With a `prefix`, the field is a set of named numbers, one URL key each."""

    read: Callable[[str], Any]
    write: Callable[[Any], str] = str
    prefix: str = ""
    options: tuple[str, ...] = ()

    def owns(self, name: str, key: str) -> bool:
        """Whether a URL key belongs to the field called `name`."""
        return key.startswith(self.prefix) if self.prefix else key == name


def coded(default: T, codec: Codec) -> T:
    return field(default=default, metadata={"codec": codec})


def write_number(value: float) -> str:
    return repr(float(value)).removesuffix(".0")


def read_number(text: str, low: float = -1e300, high: float = 1e300) -> float:
    return number(typed_number(text), "it", low, high)


def real(default: float, low: float, high: float) -> float:
    """A field for a number from `low` to `high`. Like the other kinds of field, its name is its URL key.

    >>> @dataclass(frozen=True)
    ... class Mine(State):
    ...     eta: float = real(0.5, 0, 1)
    ...     points: int = whole(100, 1, 500)
    ...     weighted: bool = flag()
    >>> Mine().with_key("eta", "1/4").with_key("weighted", "true").to_query()
    {'eta': '0.25', 'weighted': '1'}
    """
    return coded(default, Codec(lambda text: read_number(text, low, high), write_number))


def optional_real(low: float, high: float) -> float | None:
    """A field for a number that may be left out. See `real`."""

    def read(text: str) -> float | None:
        return read_number(text, low, high) if text.strip() else None

    return coded(None, Codec(read, lambda value: "" if value is None else write_number(value)))


def whole(default: int, low: int, high: int) -> int:
    """A field for a whole number from `low` to `high`. See `real`."""
    return coded(default, Codec(lambda text: count(typed_number(text), "it", low, high)))


def _one_of(text: str, options: Sequence[str]) -> str:
    if text not in options:
        raise InputError(f"it must be one of {', '.join(options)}.")
    return text


def flag(default: bool = False) -> bool:
    """A field that is on or off, written 1 or 0. See `real`."""

    def read(text: str) -> bool:
        return _one_of(text.lower(), ("0", "1", "false", "true")) in ("1", "true")

    return coded(default, Codec(read, lambda value: str(int(value))))


def choice(*options: str) -> str:
    """The first option is the default."""
    return coded(options[0], Codec(lambda text: _one_of(text, options), options=options))


def _short(text: str) -> str:
    if len(text) > MAX_TEXT:
        raise InputError(f"it is longer than {MAX_TEXT:,} characters.")
    return text


def text(default: str = "") -> str:
    """A field for any text of up to `MAX_TEXT` characters. See `real`."""
    return coded(default, Codec(_short))


def texts(*default: str, most: int, options: Sequence[str] = ()) -> tuple[str, ...]:
    def read(joined: str) -> tuple[str, ...]:
        items = tuple(dict.fromkeys(item for item in _short(joined).split(SEPARATOR) if item))
        if len(items) > most:
            raise InputError(f"it may list at most {most}.")
        return tuple(_one_of(item, options) for item in items) if options else items

    return coded(default, Codec(read, lambda items: SEPARATOR.join(item.rstrip("; ") for item in items)))


def named_numbers(prefix: str) -> Pairs:
    empty: Pairs = ()
    return coded(empty, Codec(read_number, write_number, prefix))


@dataclass(frozen=True)
class State:
    """A field without a codec stays out of the URL."""

    @classmethod
    def _codecs(cls) -> dict[str, Codec]:
        return {each.name: each.metadata["codec"] for each in fields(cls) if each.metadata}

    @classmethod
    def has_key(cls, key: str) -> bool:
        return key == lost_plus.KEY or any(codec.owns(name, key) for name, codec in cls._codecs().items())

    @classmethod
    def options(cls, key: str) -> tuple[str, ...]:
        """The values of a key that is a choice, or none if there is no such key."""
        return codec.options if (codec := cls._codecs().get(key)) else ()

    def with_key(self, key: str, value: str) -> Self:
        """The state with one URL key set. A key that is not ours changes nothing."""
        changes: dict[str, Any] = {}
        for name, codec in self._codecs().items():
            if not codec.owns(name, key):
                continue
            if codec.prefix:
                pairs = dict(getattr(self, name)) | {key.removeprefix(codec.prefix): codec.read(value)}
                changes[name] = tuple(sorted(pairs.items()))
            else:
                changes[name] = codec.read(value)
        return replace(self, **changes)

    def by_key(self) -> dict[str, Any]:
        """Every URL key's value, defaults included, but for the sets of named numbers."""
        return {name: getattr(self, name) for name, codec in self._codecs().items() if not codec.prefix}

    def entry(self, name: str) -> str:
        """What the control `name` shows. For a URL key that is its value, even the default."""
        codec = self._codecs().get(name)
        return codec.write(getattr(self, name)) if codec and not codec.prefix else self.to_query().get(name, "")

    @classmethod
    def from_query(cls, query: Mapping[str, str]) -> tuple[Self, list[str]]:
        """The state that a link holds, with a note for each damaged value, which takes its default."""
        state, notes = cls(), []
        for key, value in list(query.items())[:MAX_KEYS]:
            try:
                state = state.with_key(key, value)
            except InputError as error:
                notes.append(f"The link's value for {key[:40]} was left out: {error}")
        if len(query) > MAX_KEYS:
            notes.append(f"Only the link's first {MAX_KEYS} keys were read.")
        return state, [*map(lost_plus.note, state.doubted_formulas(query)), *notes]

    def formulas(self) -> list[str]:
        """Every text in this state that is read as a formula."""
        values = [getattr(self, name) for name in self._codecs() if name in _FORMULA_KEYS]
        return [text for value in values for text in ([value] if isinstance(value, str) else value) if text]

    def doubted_formulas(self, query: Mapping[str, str]) -> list[str]:
        """The formulas that may have lost a plus in `query`, the link that this state was read from."""
        return lost_plus.doubted(self.formulas(), query.get(lost_plus.KEY, ""))

    def check_fields(self) -> None:
        """Raise InputError if a link could not hold this state."""
        for key, value in self.to_query().items():
            try:
                self.with_key(key, value)
            except InputError as error:
                raise FieldError(key, str(error)) from None

    def to_query(self) -> dict[str, str]:
        """The keys that differ from their defaults, and one that says that the formulas' spaces are meant."""
        query: dict[str, str] = {}
        # A wholly new state would read the course's files again.
        default = replace(self, **{each.name: each.default for each in fields(self) if each.metadata})
        for name, codec in self._codecs().items():
            value = getattr(self, name)
            if codec.prefix:
                query |= {codec.prefix + key: codec.write(item) for key, item in value}
            elif value != getattr(default, name):
                query[name] = codec.write(value)
        return lost_plus.vouching(query, self.formulas())
