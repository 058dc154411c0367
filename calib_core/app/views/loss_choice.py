"""The part of a page's state that names a loss."""

import math
from abc import ABC
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from types import MappingProxyType
from typing import Self

from calib_core._util.errors import InputError, UnboundedError
from calib_core._util.values import remembered
from calib_core.app.course.front import Names, formula_for, name_for, named_losses
from calib_core.app.runtime.pools import PICTURES
from calib_core.app.views import state
from calib_core.app.views.panel import TRIED_PARAMETER, View
from calib_core.figures.chart import in_full
from calib_core.figures.scene import Slider
from calib_core.formula.conventions import LABEL_CHOICES, PREDICTION_CHOICES
from calib_core.formula.numerics.singular import singular_parts
from calib_core.formula.reading.vocabulary import GREEK, TRUE_CLASS_PROBABILITIES
from calib_core.formula.tree import parameter_names, with_values
from calib_core.losses.catalog import CATALOG
from calib_core.losses.loss import Loss
from calib_core.losses.reading import interpreted, read, written_values
from calib_core.losses.starting_values import USUAL_START
from calib_core.theory.calibration import Calibration, calibrate

FORMULA_BOXES = ("formula", "negative side")
_GAMMA_LIMITS = (1e-6, 1 - 1e-6)
# A parameter called γ, η or σ is not the page's own, so it keeps its spelled-out name.
_SYMBOLS = {name: letter for letter, name in GREEK.items() if letter not in "γησ"}


@dataclass(frozen=True)
class LossChoice(View, ABC):
    """`loss` is a name or a formula. With `neg`, they are L(+1, t) and L(−1, t).

    `labels` and `prediction` are as for `Loss.parse`.
    A typed parameter's slider fits its value, or its entry in `spans` if the slider was let go far from there.
    """

    loss: str = state.text("hinge")
    neg: str = state.text()
    params: state.Pairs = state.named_numbers("p.")
    spans: state.Pairs = state.named_numbers("span.")
    labels: str = state.choice(*LABEL_CHOICES)
    prediction: str = state.choice(*PREDICTION_CHOICES)
    # In a notebook: a loss that no text gives back exactly, such as a Python function. No link holds it.
    held: Loss | None = field(default=None, repr=False, kw_only=True)
    # The course's own losses. A state holds their formulas, so that its link works without the course.
    named: Names = field(default_factory=named_losses, repr=False, kw_only=True)

    def with_key(self, key: str, value: str) -> Self:
        if key in ("loss", "compare", "losses", "tried"):
            value = state.SEPARATOR.join(formula_for(text, self.named) for text in value.split(state.SEPARATOR))
        return super().with_key(key, value)

    def doubted_formulas(self, query: Mapping[str, str]) -> list[str]:
        return [text for text in super().doubted_formulas(query) if not name_for(text, self.named)]

    def holding(self, loss: Loss) -> Self:
        """With this loss chosen. If it was read from a text, its parameters keep their sliders."""
        if (typed := loss.typed) is None or typed.bound is not None:
            tree = loss.tree and with_values(loss.tree, loss.params)
            held = replace(loss, params=MappingProxyType({}), tree=tree, typed=None, general=None)
            return replace(self, loss=held.source, params=(), held=held)
        view = replace(self, loss=typed.text, neg=typed.negative or "", params=typed.given)
        return replace(view, labels=typed.labels, prediction=typed.prediction)

    @property
    def chosen(self) -> Loss:
        if self.tried:
            return drawable_loss(
                self.tried, "", self.tried_params, "auto", "auto", self.allowed_bound, self.course_name
            )
        if self.held and self.loss == self.held.source:
            return self.held
        reading = self.labels, self.prediction, self.allowed_bound, self.course_name
        return drawable_loss(self.loss, self.neg, self.params, *reading)

    @property
    def course_name(self) -> str:
        """What the course calls the chosen loss, if anything."""
        return name_for(self.tried or self.loss, self.named) if self.tried or self.is_text_alone else ""

    @property
    def allowed_bound(self) -> float | None:
        """The bound on the scores, on a page that can have one."""
        return None

    @property
    def is_text_alone(self) -> bool:
        """Whether the chosen loss's name can stand for it in a list."""
        return not self.neg and self.labels == self.prediction == "auto"

    @property
    def has_reading_switch(self) -> bool:
        """Whether the formula has a label or a probability, and so could be read in another way."""
        loss = self.chosen
        is_said = loss.convention.labels or loss.convention.sentence in loss.reading_notes or self.prediction != "auto"
        return bool(is_said and not self.neg and not loss.entry)

    @property
    def roles(self) -> dict[str, str]:
        """For each value of `prediction`, what it would make of the formula's variable."""
        convention = self.chosen.convention
        is_named_so = convention.name in TRUE_CLASS_PROBABILITIES and convention.prediction != "probability"
        of_label = convention.labels and not is_named_so
        probability = replace(convention, prediction="probability" if of_label else "true class")
        return {"score": replace(convention, prediction="score").role, "probability": probability.role}

    @property
    def subject(self) -> str:
        loss = self.chosen
        # A caption has room for the whole formula, and nothing else in a saved figure says what it is.
        named = loss.name if loss.short_name == loss.name else loss.text
        if named == loss.name and not loss.convention.is_plain:
            named = f"{named}, with {loss.convention.in_words}"
        return ", ".join([f"loss: {named}", *(f"{name} = {in_full(value)}" for name, value in loss.params.items())])

    def drawn_losses(self, charts: Sequence[str]) -> list[Loss]:
        return [self.chosen]

    @property
    def can_try_a_loss(self) -> bool:
        return True

    def slide_title(self, topic: str) -> str:
        """A typed loss is typeset on the slide, so its title need not spell it out."""
        is_named = self.chosen.entry or self.course_name
        return f"{self.chosen.short_name}: {topic}" if is_named else topic[0].upper() + topic[1:]

    def moved(self, values: Mapping[str, float]) -> Self:
        """Moving one parameter fixes the others, whose starting values could otherwise follow it."""
        if any(key.startswith("p.") for key in values):
            tree, entry = read(self.loss, self.neg or None, tuple(dict(self.params)), self.labels, self.prediction)
            unset = [name for name in parameter_names(tree) if name not in dict(self.params)]
            if not entry and any(f"p.{name}" not in values for name in unset):
                values = {**{f"p.{name}": self.chosen.params[name] for name in unset}, **values}
        return super().moved(values)

    def entry(self, name: str) -> str:
        if name == "formula":
            return self.chosen.entry.formula if self.chosen.entry else self.loss
        if name == "negative side":
            return self.neg
        if name.startswith("p."):
            value = self.chosen.params.get(name.removeprefix("p."))
            return "" if value is None else state.write_number(value)
        return super().entry(name)

    def acted(self, name: str, value: str) -> Self:
        match name:
            case "pick":  # With no name picked, the loss's formula counts as typed.
                return self.with_loss(value) if value else self.with_loss(self.entry("formula"), self.neg)
            case "formula":
                return self.with_loss(value, self.neg)
            case "negative side":
                return self.with_loss(self.loss, value)
            case "two sides":
                return self.with_two_sides(value == "1")
            case _ if name.startswith("p."):
                return self._with_parameter(name, state.read_number(value))
        return super().acted(name, value)

    def clears(self, control: str, name: str) -> bool:
        return name == "pick" and control in FORMULA_BOXES

    def _with_parameter(self, key: str, value: float) -> Self:
        """A slider that is let go keeps its range, so that the old value can be dragged back to."""
        name, view = key.removeprefix("p."), self.moved({key: value})
        spans = {other: span for other, span in self.spans if other != name}
        slider = next((each for each in self.parameter_sliders() if each.key == key), None)
        if slider and not self.chosen.entry and value in slider.stops:
            span = slider.low or slider.high
            spans |= {name: span} if span != _span_for(value) else {}
        return replace(view, spans=tuple(sorted(spans.items())))

    def with_loss(self, loss: str, neg: str = "") -> Self:
        """An edited formula keeps the values of the parameters that it still has, as far as they give a loss.

        It keeps a choice of labels or prediction only if it leaves that choice open itself.
        """
        loss = formula_for(loss, self.named)
        if self.held:
            return replace(self, held=None, loss=type(self).loss).with_loss(loss, neg)
        keeps_choice = False
        if not neg and (self.labels, self.prediction) != ("auto", "auto"):
            with suppress(InputError):
                keeps_choice = loss == self.loss or interpreted(loss, None, (), "auto", "auto")[0].is_open
        blank = self if keeps_choice else replace(self, labels="auto", prediction="auto")
        tree, entry = read(loss, neg or None, (), blank.labels, blank.prediction)
        before = {} if entry or (loss != self.loss and name_for(loss, self.named)) else self.chosen.params
        # A 1 that nobody chose must not keep the new formula from a start of its own.
        chosen = {name for name, value in before.items() if value != USUAL_START or name in dict(self.params)}
        kept = [(name, before[name]) for name in sorted(parameter_names(tree)) if name in chosen]
        # A value newly written into the formula, as in phi(z; k=2), outranks the slider's.
        rewritten = self._rewritten(replace(blank, loss=loss, neg=neg, params=()))
        kept = [pair for pair in kept if pair[0] not in rewritten]
        choices = [kept, *(kept[:at] + kept[at + 1 :] for at in range(len(kept)))] if kept else []
        for params in choices:
            view = replace(blank, loss=loss, neg=neg, params=tuple(params), spans=())
            with suppress(InputError):
                if not singular_parts(tree, view.chosen.params):
                    return view
        return replace(blank, loss=loss, neg=neg, params=(), spans=())

    def _rewritten(self, edited: "LossChoice") -> set[str]:
        """The parameters for which another formula writes a value that this one does not."""
        present = written_values(self.loss, self.neg or None, tuple(dict(self.params)), self.labels, self.prediction)
        written = written_values(edited.loss, edited.neg or None, (), edited.labels, edited.prediction)
        return {name for name, value in written.items() if present.get(name) != value}

    def values_given_up(self, edited: "LossChoice") -> list[str]:
        """A note for each value that `with_loss` could not keep, and of which the new loss says nothing itself."""
        if (edited.loss, edited.neg) == (self.loss, self.neg) or edited.chosen.entry or edited.course_name:
            return []
        before, rewritten = self.chosen.params, self._rewritten(edited)
        return [
            f"{name} is now {value:g}, since this formula gives no loss with {name} = {before[name]:g}."
            for name, value in edited.chosen.params.items()
            if before.get(name, value) not in (value, USUAL_START) and name not in rewritten
        ]

    def with_two_sides(self, apart: bool) -> Self:
        """The same loss, written as two sides or as one formula."""
        loss = self.chosen
        if loss.typed and loss.typed.bound is not None:  # The bound stays a setting.
            loss = replace(
                loss, tree=read(self.loss, self.neg or None, tuple(loss.params), self.labels, self.prediction)[0]
            )
        if apart == bool(self.neg) or loss.side_texts is None or loss.text is None:
            return self
        view = replace(self, params=tuple(sorted(loss.params.items())), labels="auto", prediction="auto")
        if apart:
            return replace(view, loss=loss.side_texts[0], neg=loss.side_texts[1])
        named = (entry.name for entry in CATALOG if Loss.parse(entry.name).side_texts == loss.side_texts)
        return replace(view, loss=next(named, loss.text), neg="")

    def parameter_sliders(self) -> list[Slider]:
        loss, spans = self.chosen, dict(self.spans)
        if self.tried:
            first = replace(self, tried_params=()).chosen.params
            return [replace(_parameter_slider(loss, it, first[it]), key=TRIED_PARAMETER + it) for it in loss.params]
        return [_parameter_slider(loss, name, spans.get(name, value)) for name, value in loss.params.items()]


@dataclass(frozen=True)
class ThresholdChoice(LossChoice, ABC):
    """A loss at a threshold γ, perhaps weighted by cost."""

    gamma: float = state.real(0.5, *_GAMMA_LIMITS)
    weighted: bool = state.flag()

    @property
    def effective(self) -> Loss:
        return for_costs(self.chosen, self.gamma, 1.0) if self.weighted else self.chosen

    @property
    def calibration(self) -> Calibration:
        return calibrate(self.effective, self.gamma)

    @property
    def subject(self) -> str:
        return f"{super().subject}, weighted by cost" if self.weighted else super().subject

    @property
    def gamma_slider(self) -> Slider:
        return Slider("gamma", "γ", "threshold: predict +1 above it", self.gamma, 0.02, 0.98, 0.01, _GAMMA_LIMITS)

    def check(self) -> None:
        _ = self.effective


@PICTURES.runs(remember=256)
def for_costs(loss: Loss, gamma: float, rho: float) -> Loss:
    """The loss weighted by cost, with an uneven margin unless ρ is 1."""
    return loss.uneven_margin(gamma, rho)


@PICTURES.runs(remember=512)
def drawable_loss(
    text: str,
    negative: str,
    params: state.Pairs,
    labels: str = "auto",
    prediction: str = "auto",
    allowed_bound: float | None = None,
    title: str = "",
) -> Loss:
    """The loss of a name, a formula or two sides. Raises InputError if there is none, or it cannot be drawn.

    It is bounded only if it is no loss otherwise. A `title` stands for it in figures.
    """

    def made(bound: float | None) -> Loss:
        if negative:
            return Loss.from_sides(text, negative, dict(params), bound=bound)
        return Loss.parse(text, dict(params), labels, prediction=prediction, bound=bound)

    try:
        loss = made(None)
    except UnboundedError:
        if allowed_bound is None:
            raise
        loss = made(allowed_bound)
    # The figures multiply and divide a loss's values, which needs room on both sides.
    if not 1e-100 <= loss.curve.scale <= 1e100:
        raise InputError(
            f"A loss of size {loss.curve.scale:.0e} cannot be drawn. Scale it to between 1e-100 and 1e100."
        )
    return replace(loss, abridged=title) if title else loss


def _span_for(value: float) -> float:
    """The end of a slider that suits this value. If it is negative, the slider reaches as far on both sides of 0."""
    size = abs(value)
    top = 4.0 if size == 0 or 0.1 <= size <= 4 else 4 * 10.0 ** math.ceil(math.log10(max(size, 1e-200) / 4) - 1e-9)
    return -top if value < 0 else top


@PICTURES.runs(remember=256)
@remembered(64)
def _parameter_slider(loss: Loss, name: str, fitted_to: float) -> Slider:
    key, value, symbol = f"p.{name}", loss.params[name], _SYMBOLS.get(name, name)
    if loss.entry:
        known = loss.entry.parameters[name]
        return Slider(
            key, symbol, known.meaning, value, known.low, known.high, known.step, (known.least, 1e12), is_slow=True
        )
    span = _span_for(fitted_to)
    low, top = min(span, 0.0), abs(span)
    slider = Slider(key, symbol, "parameter of the loss", value, low, top, (top - low) / 40, (-1e300, 1e300))
    # These are known at once, whereas the frames that find any others take seconds to arrive.
    gaps = (stop for stop in slider.stops if loss.tree and singular_parts(loss.tree, {**loss.params, name: stop}))
    return replace(slider, gaps=tuple(gaps), is_slow=True)
