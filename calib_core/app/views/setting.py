"""The part of the explorer's state that changes the setting: flipped labels, bounded scores and a moved cut."""

from abc import ABC
from dataclasses import dataclass
from typing import NamedTuple, Self

from calib_core.app.runtime.pools import PICTURES
from calib_core.app.views import state
from calib_core.app.views.loss_choice import ThresholdChoice
from calib_core.figures.chart import in_full, shown
from calib_core.figures.scene import Slider
from calib_core.figures.score_axis import ScoreAxis
from calib_core.losses.loss import Loss
from calib_core.theory.links.link import link

_FLIP_LIMITS, _BOUND_LIMITS = (0.0, 0.999), (1e-6, 1e6)


class Placed(NamedTuple):
    """A loss in its setting. `cut` is None unless one was asked for and helps."""

    loss: Loss
    cut: float | None = None


@dataclass(frozen=True)
class SettingChoice(ThresholdChoice, ABC):
    """They apply in the order of training: scores are bounded, labels flipped, and the cut is moved afterwards."""

    cut: bool = state.flag()
    flips: str = state.choice("none", "equal", "unequal")
    flip: float = state.real(0.2, *_FLIP_LIMITS)
    flip_pos: float = state.real(0.3, *_FLIP_LIMITS)
    flip_neg: float = state.real(0.1, *_FLIP_LIMITS)
    bounded: bool = state.flag()
    bound: float = state.real(1.0, *_BOUND_LIMITS)

    @property
    def allowed_bound(self) -> float | None:
        return self.bound if self.bounded else None

    @property
    def flip_chances(self) -> tuple[float, float]:
        return {"none": (0.0, 0.0), "equal": (self.flip, self.flip)}.get(self.flips, (self.flip_pos, self.flip_neg))

    @property
    def has_setting(self) -> bool:
        return self.cut or self.bounded or self.flips != "none"

    @property
    def offers_cut(self) -> bool:
        """Whether the threshold is not ½, or unequal flips have moved the loss's own away from it."""
        return self.cut or self.gamma != 0.5 or self.flips == "unequal"

    def placed(self, loss: Loss) -> Placed:
        if not self.has_setting:
            return Placed(loss)
        trained = _trained(loss, self.allowed_bound, *self.flip_chances)
        return _with_best_cut(trained, self.gamma) if self.cut else Placed(trained)

    def acted(self, name: str, value: str) -> Self:
        if name == "bound the formula":
            return self.with_key("bounded", "1").acted("formula", value)
        return super().acted(name, value)

    def setting_sliders(self) -> list[Slider]:
        def flip(key: str, symbol: str, meaning: str) -> Slider:
            return Slider(key, symbol, meaning, getattr(self, key), 0, 0.48, 0.02, _FLIP_LIMITS)

        sliders = [flip("flip", "ρ±", "chance that a label is flipped")] if self.flips == "equal" else []
        if self.flips == "unequal":
            sliders += [
                flip("flip_pos", "ρ₊", "chance that +1 is flipped"),
                flip("flip_neg", "ρ₋", "chance that −1 is flipped"),
            ]
        if self.bounded:
            sliders.append(Slider("bound", "B", "largest size of a score", self.bound, 0.1, 3, 0.1, _BOUND_LIMITS))
        return sliders

    def setting_in_words(self) -> list[str]:
        """For a caption."""
        parts = [f"scores bounded by B = {in_full(self.bound)}"] if self.bounded else []
        if self.flips != "none":
            parts.append("labels flipped with ρ₊ = {} and ρ₋ = {}".format(*map(in_full, self.flip_chances)))
        return [*parts, "cut moved to suit γ where that helps"] if self.cut else parts

    def cut_sentence(self, placed: Placed) -> str:
        """What moving the cut has done, or "" if it was not asked for."""
        if not self.cut:
            return ""
        if placed.cut is None:
            return f"No cut helps at γ = {in_full(self.gamma)}."
        convention = self.chosen.convention
        in_p = "" if convention.prediction == "score" else f", that is σ(t) > {ScoreAxis(1, True).shown(placed.cut)}"
        return f"Predict +1 where t > {shown(placed.cut)}{in_p}; the figures measure t from there."


@PICTURES.runs(remember=256)
def _trained(loss: Loss, bound: float | None, flip_pos: float, flip_neg: float) -> Loss:
    return (loss if bound is None else loss.bounded(bound)).with_label_noise(flip_pos, flip_neg)


@PICTURES.runs(remember=256)
def _with_best_cut(loss: Loss, gamma: float) -> Placed:
    cut = link(loss).cut(gamma)
    return Placed(loss.with_cut(cut or 0.0), cut)
