"""The part of a page's state that describes a mailing: its losses, its noise and the cost of a letter."""

from abc import ABC
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

from calib_core._util.errors import InputError
from calib_core.app.views import state
from calib_core.app.views.comparison import Listed, LossComparison
from calib_core.costs.noise_families import FAMILIES, OWN, Family, Scale
from calib_core.figures.calibration import CLASSICS
from calib_core.losses.loss import Loss

MAX_LOSSES = 6
MAX_MONEY = 1e6
# The value of `noise` for pasted residuals, on a page that takes them.
SAMPLE = "sample"
_OF_ANOTHER_SCALE = {name for name, family in FAMILIES.items() if family.scale != Scale()}


@dataclass(frozen=True)
class MailingChoice(LossComparison, ABC):
    """`loss` is the one shown in detail. It joins `losses` if it is not among them."""

    LIST, MOST = "losses", MAX_LOSSES
    loss: str = state.text("logistic")
    losses: tuple[str, ...] = state.texts(*CLASSICS, most=MAX_LOSSES + 1)
    gamma: float = state.real(2.0, -MAX_MONEY, MAX_MONEY)
    sigma: float = state.real(1.0, 0, MAX_MONEY)
    noise: str = state.choice(*FAMILIES)
    df: float = state.real(3.0, 2, 1e6)
    s: float = state.real(0.8, 1e-6, 10)
    seed: int = state.whole(0, 0, 10**9)

    @property
    def family(self) -> Family:
        return _family(self.noise)

    @property
    def shape(self) -> state.Pairs:
        return tuple((name, getattr(self, name)) for name in self.family.parameters)

    @property
    def compared(self) -> list[Loss]:
        chosen = self.chosen
        return list(({loss.name: loss for loss in self.listed_losses} | {chosen.name: chosen}).values())

    @property
    def names(self) -> list[str]:
        return [loss.name for loss in self.compared]

    @property
    def as_listed(self) -> dict[str, Listed]:
        """By name, how each compared loss would be listed if another were in detail."""
        chosen = self.chosen
        # A loss given by its two sides, or read by the user's choice, has no name that could be read back.
        own = (chosen.name, dict(self.params)) if self.is_text_alone else (chosen.source, {})
        listed = zip(self.listed_losses, self.listed, strict=True)
        return {loss.name: (loss.name, params) for loss, (_, params) in listed} | {chosen.name: own}

    def parameter_keys(self) -> list[tuple[str, str, Loss]]:
        chosen = self.chosen
        others = [each for each in super().parameter_keys() if each[2].name != chosen.name]
        return [*((f"p.{name}", name, chosen) for name in chosen.params), *others]

    def acted(self, name: str, value: str) -> Self:
        match name:
            case "focus":
                return self.with_focus(value)
            case "noise":
                return self.with_noise(self.with_key(name, value).noise)
            case "draw again":
                return replace(self, seed=(self.seed + 1) % 10**9)
        return super().acted(name, value)

    def with_losses(self, names: Sequence[str]) -> Self:
        """Compare these. If the loss in detail is not among them, the last takes its place."""
        if not names:
            raise InputError("Keep at least one loss.")
        view = super().with_losses([name for name in names if self.is_text_alone or name != self.chosen.name])
        return view if self.chosen.name in names else view._in_detail(view.listed, names[-1])

    def with_focus(self, name: str) -> Self:
        """Show another loss in detail. The present one stays in the comparison."""
        return self if name == self.chosen.name else self._in_detail(list(self.as_listed.values()), name)

    def _in_detail(self, listed: Sequence[Listed], name: str) -> Self:
        view = self.with_listed([(text, {} if text == name else params) for text, params in listed])
        params = tuple(sorted(dict(listed).get(name, {}).items()))
        return replace(view, loss=name, neg="", params=params, labels="auto", prediction="auto")

    def with_noise(self, family: str) -> Self:
        """Between families of different scales, γ and σ return to values that suit the new one."""
        scale = _family(family).scale
        if scale == self.family.scale:
            return replace(self, noise=family)
        return replace(self, noise=family, gamma=scale.gamma_top / 2, sigma=scale.sigma)

    @classmethod
    def from_query(cls, query: Mapping[str, str]) -> tuple[Self, list[str]]:
        """A link that names a family of another scale, but no γ or σ, gets values that suit it."""
        suited = cls().with_noise(query["noise"]).to_query() if query.get("noise") in _OF_ANOTHER_SCALE else {}
        return super().from_query(suited | dict(query))

    def to_query(self) -> dict[str, str]:
        keys = ("gamma", "sigma") if self.noise in _OF_ANOTHER_SCALE else ()
        return super().to_query() | {key: state.write_number(getattr(self, key)) for key in keys}


def _family(name: str) -> Family:
    return OWN if name == SAMPLE else FAMILIES[name]
