"""The part of a page's state that lists further losses, with the values of their parameters."""

from abc import ABC
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

from calib_core._util.errors import InputError
from calib_core.app.course.front import formula_for, name_for
from calib_core.app.views import state
from calib_core.app.views.loss_choice import LossChoice, drawable_loss
from calib_core.figures.chart import in_full
from calib_core.losses import catalog
from calib_core.losses.loss import Loss

# A name or a formula, and the values that were given to its parameters.
Listed = tuple[str, Mapping[str, float]]


@dataclass(frozen=True)
class LossComparison(LossChoice, ABC):
    """The field named `LIST` holds the texts. In a link, q.2.k is the parameter k of the second of them."""

    LIST: ClassVar[str]
    MOST: ClassVar[int]
    other_params: state.Pairs = state.named_numbers("q.")

    @property
    def listed(self) -> list[Listed]:
        given = [(*key.partition(".")[::2], value) for key, value in self.other_params]
        return [
            (text, {name: value for place, name, value in given if place == str(number)})
            for number, text in enumerate(getattr(self, self.LIST), 1)
        ]

    @property
    def listed_losses(self) -> list[Loss]:
        return [
            drawable_loss(
                text, "", tuple(params.items()), "auto", "auto", self.allowed_bound, name_for(text, self.named)
            )
            for text, params in self.listed
        ]

    @property
    def names(self) -> list[str]:
        """The losses as the page's list shows them."""
        return [listed_as(text) for text, _ in self.listed]

    def with_listed(self, listed: Sequence[Listed]) -> Self:
        params = ((f"{at}.{name}", value) for at, (_, given) in enumerate(listed, 1) for name, value in given.items())
        changes: dict[str, Any] = {self.LIST: tuple(text for text, _ in listed), "other_params": tuple(sorted(params))}
        return replace(self, **changes)

    def with_losses(self, names: Sequence[str]) -> Self:
        """List these. Those that are listed already keep their parameters."""
        known = {listed_as(text): params for text, params in self.listed}
        return self.with_listed([(name, known.get(name, {})) for name in names])

    def parameter_keys(self) -> list[tuple[str, str, Loss]]:
        """For each parameter of a listed loss: its key, its name and that loss."""
        losses = enumerate(self.listed_losses, 1)
        return [(f"q.{number}.{name}", name, loss) for number, loss in losses for name in loss.params]

    def entry(self, name: str) -> str:
        if name.startswith("q."):
            values = {key: loss.params[parameter] for key, parameter, loss in self.parameter_keys()}
            return state.write_number(values[name]) if name in values else ""
        return super().entry(name)

    def acted(self, name: str, value: str) -> Self:
        if name == f"add to {self.LIST}":
            return self._adding(formula_for(value.strip(), self.named))
        if name == f"remove from {self.LIST}":
            return self.with_losses([each for each in self.names if each != listed_as(value)])
        if not name.startswith("q."):
            return super().acted(name, value)
        keys = {key: loss for key, _, loss in self.parameter_keys()}
        if name not in keys:
            raise InputError("That loss is no longer compared.")
        # Giving one parameter fixes the others, whose starting values could otherwise follow it.
        start, view = name.rpartition(".")[0], self
        for parameter, present in keys[name].params.items():
            view = view.with_key(f"{start}.{parameter}", state.write_number(present))
        return view.with_key(name, value)

    def _adding(self, text: str) -> Self:
        if not text or listed_as(text) in self.names:
            return self
        if len(self.names) >= self.MOST:
            raise InputError(f"There is room for {self.MOST} losses. Remove one first.")
        return self.with_losses([*self.names, listed_as(text)])


def parameter_remarks(losses: Sequence[Loss]) -> str:
    """For a caption: "; focal with p = 2" for each of these losses that has parameters."""
    values = [", ".join(f"{name} = {in_full(value)}" for name, value in loss.params.items()) for loss in losses]
    return "".join(f"; {loss.short_name} with {text}" for loss, text in zip(losses, values, strict=True) if text)


def listed_as(text: str) -> str:
    return entry.name if (entry := catalog.find(text)) else text.strip()
