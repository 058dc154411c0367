"""A name and a line for each loss in a chart, so that no two can be confused."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from calib_core.figures import theme
from calib_core.figures.chart import in_full
from calib_core.losses.loss import Loss


class KeyEntry(NamedTuple):
    style: theme.Style
    name: str


def key_entries(losses: Sequence[Loss]) -> list[KeyEntry]:
    """Variants of one loss carry the values that tell them apart. Names that still tie are numbered.

    >>> [entry.name for entry in key_entries([Loss.parse("focal", {"p": p}) for p in (5, 0.5)])]
    ['focal (p = 5)', 'focal (p = 0.5)']
    """
    names = []
    for loss in losses:
        variants = [other.params for other in losses if other.short_name == loss.short_name]
        differing = [name for name, value in loss.params.items() if any(each.get(name) != value for each in variants)]
        names.append(with_values(loss, differing))
    names = [f"{name}, no. {at}" if names.count(name) > 1 else name for at, name in enumerate(names, 1)]
    return list(map(KeyEntry, theme.loss_styles([loss.name for loss in losses]), names))


def with_values(loss: Loss, parameters: Collection[str], *remarks: str) -> str:
    """The loss's short name, with the values of these parameters and any remarks in brackets."""
    details = [*(f"{name} = {in_full(loss.params[name])}" for name in parameters), *remarks]
    return f"{loss.short_name} ({', '.join(details)})" if details else loss.short_name
