"""Objects that are equal by what they mean, and caches that can take them as arguments."""

from collections.abc import Callable, Hashable
from functools import lru_cache, wraps
from typing import Any, ParamSpec, TypeVar, cast

from calib_core._util.threads import IN_A_BROWSER, cached_property

_MOST_FOR_ONE_VISITOR = 64
P = ParamSpec("P")
T = TypeVar("T")
_caches: list[Any] = []


class Value:
    """Equal and hashed by `_meaning`. Two equal values may still differ in `_wording`, as "hinge" and "SVM" do."""

    def _meaning(self) -> Hashable:
        raise NotImplementedError

    def _wording(self) -> Hashable:
        return None

    @cached_property
    def _key(self) -> tuple[int, Hashable]:
        meaning = self._meaning()
        return hash(meaning), meaning

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Value) or type(other) is not type(self):
            return NotImplemented
        return self is other or self._key == other._key

    def __hash__(self) -> int:
        return self._key[0]


def wording_of(argument: object) -> Hashable:
    """What equality overlooks in a value, or in the values of a tuple."""
    if isinstance(argument, Value):
        return argument._wording()
    return tuple(map(wording_of, argument)) if isinstance(argument, tuple) else None


def remembered(most: int) -> Callable[[Callable[P, T]], Callable[P, T]]:
    """Like `lru_cache`, but a result is never given out for a value that is equal and worded otherwise.

    A result may quote a loss's name, or rest on its catalogue entry. So every cache of losses must be of this kind.

    >>> import calib_core as cc
    >>> name = remembered(8)(lambda loss: loss.name)
    >>> name(cc.Loss.parse("exp(-a)")), name(cc.Loss.parse("e^-a"))
    ('exp(-a)', 'e^-a')
    """

    size = min(most, _MOST_FOR_ONE_VISITOR) if IN_A_BROWSER else most

    def decorate(function: Callable[P, T]) -> Callable[P, T]:
        cached: Any = lru_cache(maxsize=size)(lambda _, *args, **kwargs: function(*args, **kwargs))
        _caches.append(cached)

        @wraps(function)
        def wrapper(*args: P.args, **kwargs: P.kwargs) -> T:
            return cast(T, cached(wording_of((*args, *kwargs.values())), *args, **kwargs))

        vars(wrapper).update(cache_info=cached.cache_info)
        return wrapper

    return decorate


def forget_everything() -> None:
    """Empty every `remembered` cache. One that is seldom used would otherwise keep old losses' scans alive."""
    for cache in _caches:
        cache.cache_clear()
