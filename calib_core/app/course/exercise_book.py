"""An exercise: what its answer is compared with, and the texts that it gets if its file gives none."""

from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from calib_core._util.arrays import Array, number
from calib_core._util.errors import InputError
from calib_core._util.values import remembered
from calib_core.app.course.progress import work_key
from calib_core.costs.model import CostModel
from calib_core.costs.noise import noise
from calib_core.formula.printing import to_latex
from calib_core.formula.tree import Parameter
from calib_core.losses.loss import Loss
from calib_core.targets.abstaining import abstain
from calib_core.targets.ranking import ranking
from calib_core.theory.calibration import Calibration, calibrate
from calib_core.theory.checking_formulas import (
    EPSILON,
    QUANTITIES,
    Feedback,
    NamedVariable,
    Quantity,
    Target,
    judge,
    judge_for,
    sample_points,
    target_of,
)
from calib_core.theory.links.link import link
from calib_core.three_classes.analysis import multiclass

MAX_TERMS = 30
_ASKED = {
    "optimal_risk": r"the least conditional risk $C^*(\eta)$",
    "wrong_sign_risk": r"$C^-(\eta)$, the least conditional risk of a score of the wrong sign",
    "gap": r"the gap $H(\eta) = C^-(\eta) - C^*(\eta)$",
    "nu": r"$\nu(\varepsilon)$, the smaller gap at $\eta = \gamma \pm \varepsilon/2$",
    "psi": r"$\psi(\varepsilon)$, the convex hull of $\nu$",
    "series": r"$c_k$ in $\psi(\varepsilon) = \sum_{k \ge 1} c_k\,\varepsilon^{2k}$, as a formula in $k$",
    "inverse_link": r"the $\eta$ for which the score $t$ is best, as a formula in $t$",
}
KINDS = (*_ASKED, "eta_pos", "noisy_psi", "class_gap", "band", "ranking_gap", "proof")
_RELATIONS = {None: ("=", "="), "lower": ("≥", r"\ge"), "upper": ("≤", r"\le")}
_LOGISTIC_COEFFICIENTS = "1/(2k(2k - 1))"


class Fault(NamedTuple):
    """Why an exercise cannot be set, and the key of its table that is to blame."""

    key: str
    cause: str


@dataclass(frozen=True)
class Exercise:
    """One table of exercises.toml; docs/exercises.md explains the keys. `loss_name` is the course's own for `loss`.

    >>> exercise = Exercise("", "", "psi", "", loss="hinge", answer="eps").completed()
    >>> exercise.title, exercise.mark("2*eps").outcome
    ('ψ for hinge', 'factor')
    """

    title: str
    question: str
    quantity: str
    solution: str
    hints: tuple[str, ...] = ()
    loss: str = "logistic"
    answer: str = ""
    bound: bool = False
    sigma: float = 1.0
    gamma: float = 0.5
    params: tuple[tuple[str, float], ...] = ()
    weighted: bool = False
    id: str = ""
    loss_name: str = ""
    lesson: str = ""
    # In place of a model answer that is withheld: its points and its values there, and the key that depends on it.
    answer_values: tuple[tuple[float, ...], ...] = field(default=(), repr=False)
    sealed_key: str = ""
    # The line of its heading, if it names no loss.
    unnamed_loss_line: int = field(default=0, compare=False)
    answer_line: int = field(default=0, compare=False)

    @property
    def is_proof(self) -> bool:
        return self.quantity == "proof"

    def work_key(self, kind: str) -> str:
        """`kind` is "exercise" for what was typed and opened, or "solved"."""
        if self.sealed_key:
            return kind + self.sealed_key
        asked = self.question, self.quantity, self.loss, self.params, self.gamma, self.sigma, self.weighted
        return work_key(kind, self.id, *asked, self.answer if self._is_marked_by_its_answer else None)

    @property
    def _is_marked_by_its_answer(self) -> bool:
        return self.bound or self.quantity == "series"

    def without_its_answer(self) -> "Exercise":
        """It marks just the same."""
        is_needed = self._is_marked_by_its_answer and self.answer.strip()
        values = (self.target.points, self.model_values(self.target)) if is_needed else ()
        return replace(
            self, answer="", answer_values=tuple(tuple(each.tolist()) for each in values), sealed_key=self.work_key("")
        )

    def model_values(self, target: Target, default: str = "") -> Array:
        """The model answer at the target's points."""
        if self.answer_values:
            return np.asarray(np.interp(target.points, self.answer_values[0], self.answer_values[1]))
        return target.read(self.answer or default)(target.points)

    @property
    def plain_loss(self) -> Loss:
        return Loss.parse(self.loss, dict(self.params))

    @property
    def calibration(self) -> Calibration:
        return calibrate(self.plain_loss.cost_weighted(self.gamma) if self.weighted else self.plain_loss, self.gamma)

    def curve(self, quantity: str) -> Target:
        return target_of(self.calibration, quantity)

    @property
    def target(self) -> Target:
        return _target(self)

    @property
    def label(self) -> str:
        """What stands before the answer."""
        quantity = self.target.quantity
        name = quantity.symbol if self.quantity == "series" else f"{quantity.symbol}({quantity.argument.symbol})"
        return f"{name} {_RELATIONS[quantity.side if self.bound else None][0]}"

    def completed(self) -> "Exercise | Fault":
        """With a title, a question and a solution, or why it cannot be set."""
        key = "loss"
        try:
            Loss.parse(self.loss)
            key = "params"
            _ = self.plain_loss
            key = "sigma" if self.quantity == "eta_pos" else "gamma"
            _ = self.target.values if self.quantity == "eta_pos" else self.calibration
            key = "answer" if self.quantity == "series" else "quantity"
            _ = self.is_proof or self.target
            key = "answer"
            if self.bound and self.quantity in QUANTITIES:
                self._model_answer("With bound = true, answer must give the bound that is asked for.")
            solution = self.solution or self._own_solution()
            key = "question"
            return replace(
                self,
                title=self.title or self._own_title(),
                question=self.question or self._own_question(),
                solution=solution,
            )
        except InputError as error:
            return Fault(key, str(error))

    def _model_answer(self, if_missing: str) -> str:
        if self.is_proof or not self.answer.strip():
            raise InputError(if_missing)
        return self.target.read(self.answer).latex.replace(r"\epsilon", r"\varepsilon")

    def _own_title(self) -> str:
        if self.quantity not in _ASKED:
            return self.id
        return f"{self.target.quantity.symbol} for {self.loss_name or self.plain_loss.short_name}"

    def _own_question(self) -> str:
        if self.quantity not in _ASKED or self.bound:
            raise InputError("The key question is missing.")
        loss = self.plain_loss
        values = (f"${to_latex(Parameter(name), head=False)} = {value:.12g}$" for name, value in loss.params.items())
        given = [f"the loss ${loss.latex}$", *values]
        if self.weighted or self.gamma != 0.5 or self.quantity == "nu":
            given.append(rf"the threshold $\gamma = {self.gamma:.12g}$")
        weights = r" Weight the loss by $2(1 - \gamma)$ for $y = +1$ and by $2\gamma$ for $y = -1$."
        return f"Take {', '.join(given)}.{weights if self.weighted else ''} Find {_ASKED[self.quantity]}."

    def _own_solution(self) -> str:
        latex = self._model_answer("It needs a solution" + ("." if self.is_proof else ", or an answer to show as one."))
        quantity = self.target.quantity
        return f"$${quantity.latex} {_RELATIONS[quantity.side if self.bound else None][1]} {latex}$$"

    def mark(self, text: str) -> Feedback:
        if self.quantity not in QUANTITIES:
            return judge(self.target.read(text))
        feedback = judge_for(self.calibration, self.target.read(text), exact=not self.bound)
        return self._as_bound(feedback) if self.bound and feedback.outcome != "undecided" else feedback

    def _as_bound(self, feedback: Feedback) -> Feedback:
        """Where a bound is asked for, any valid one that is as strong as the model answer is right."""
        side = self.target.quantity.side
        a_bound = "an upper bound" if side == "upper" else "a lower bound"
        if not feedback.is_bound:
            return replace(feedback, message=f"{feedback.message} So it is not {a_bound}.")
        wanted = replace(self.target, function=lambda _: self.model_values(self.target))
        values = feedback.claim(wanted.points)
        gain = wanted.values - values if side == "upper" else values - wanted.values
        if wanted.matches(values):
            message = f"Right: this is the {side} bound asked for, and it holds at every point tried."
        elif (gain >= -wanted.tolerance).all():
            message = f"Right: at every point tried this is {a_bound}, and at least as strong as the one asked for."
        else:
            return replace(feedback, message=f"{feedback.message} A stronger one is asked for.")
        return Feedback("right", message, feedback.claim, is_bound=True)


@remembered(64)
def _target(exercise: Exercise) -> Target:
    match exercise.quantity:
        case "series":
            return _coefficients(exercise)
        case "inverse_link":
            return _inverse_link(exercise.calibration.loss)
        case "eta_pos":
            return _two_point_cost(exercise.sigma, exercise.gamma)
        case "noisy_psi":
            return _bound_under_noise(exercise.plain_loss, exercise.sigma)
        case "class_gap":
            return _gap_of_three_classes(exercise.plain_loss)
        case "band":
            return _band_for_abstaining(exercise.plain_loss)
        case "ranking_gap":
            return _gap_of_three_items(exercise.plain_loss)
    target = exercise.curve(exercise.quantity)
    has_two_sides = (
        exercise.bound and exercise.quantity == "optimal_risk" and (exercise.answer.strip() or exercise.answer_values)
    )
    return _from_the_answers_side(target, exercise) if has_two_sides else target


def _from_the_answers_side(target: Target, exercise: Exercise) -> Target:
    """Both bounds on C* are of use. The lower is asked for, unless the model answer lies above the curve."""
    try:
        values = exercise.model_values(replace(target, quantity=target.quantity._replace(side=None)))
    except InputError:  # `completed` reports it, under its own key.
        return target
    is_upper = target.is_bounded_by(values, "upper") and not target.matches(values)
    return replace(target, quantity=target.quantity._replace(side="upper" if is_upper else "lower"))


def _coefficients(exercise: Exercise) -> Target:
    """Thirty coefficients cannot be recovered from the engine's values. So the answer's are taken, if they sum to ψ."""
    quantity, k = Quantity("cₖ", "c_k", NamedVariable("k", ("k", "n"))), np.arange(1.0, MAX_TERMS + 1)
    cal = exercise.calibration
    blank = Target(quantity, np.zeros_like, (1, MAX_TERMS), k, 1.0, cal.loss.params)
    coefficients, psi = exercise.model_values(blank, _LOGISTIC_COEFFICIENTS), target_of(cal, "psi")
    # Far enough from ε = 1 for the terms that are left out not to count.
    near_zero = replace(psi, points=psi.points[psi.points < 0.6 * cal.max_eps])
    with np.errstate(all="ignore"):
        sums = near_zero.points[:, None] ** (2 * k) @ coefficients
    if not near_zero.matches(sums):
        raise InputError("answer must give the coefficient of ε^(2k) in this loss's ψ, but its series has another sum.")
    return replace(
        blank, function=partial(np.interp, xp=k, fp=coefficients), scale=float(np.abs(coefficients).max()) or 1.0
    )


def _inverse_link(loss: Loss) -> Target:
    found = link(loss)
    if not found.recovery.nearly_holds:
        raise InputError("η cannot be recovered from this loss's best score, so its link has no inverse to ask for.")
    low, high = sorted(np.asarray(found.score([0.005, 0.995])).tolist())
    quantity = Quantity("η", r"\eta(t)", NamedVariable("t", ("t", "f")))
    return Target(quantity, found.probability, (low, high), sample_points(low, high), 1.0, found.loss.params)


def _two_point_cost(sigma: float, gamma: float) -> Target:
    def eta_pos(h: Array) -> Array:
        return CostModel(h.ravel(), noise("two_point", sigma), gamma).eta_pos.reshape(h.shape)

    span = (gamma - 2.5 * sigma, gamma + 2.5 * sigma)
    quantity, params = Quantity("η₁", r"\eta_1(h)", NamedVariable("h", ("h",))), {"sigma": sigma, "gamma": gamma}
    return Target(quantity, eta_pos, span, sample_points(*span), sigma, params)


def _bound_under_noise(loss: Loss, sigma: float) -> Target:
    """For Z = h ± σ and stakes up to σ, E|Z − γ| is σ everywhere. So the scaling lemma gives ψ** = σ·ψ(ε/σ)."""
    size, psi = number(sigma, "sigma", 1e-6, 1e6), target_of(calibrate(loss), "psi")
    quantity, params = Quantity("ψ**", r"\psi^{**}(\varepsilon)", EPSILON), {"sigma": size, **loss.params}
    points, scale = size * psi.points, size * psi.scale
    return Target(quantity, lambda eps: size * psi(eps / size), (0, size), points, scale, params, size * psi.doubt)


def _gap_of_three_classes(loss: Loss) -> Target:
    """By the rule of Crammer and Singer, where class 1 has the chance p and the others share the rest equally."""
    three, scale = multiclass(loss, "max"), loss.curve.scale

    def gap(p: Array) -> Array:
        return np.asarray(three.gap(np.stack([p, (1 - p) / 2, (1 - p) / 2], axis=-1)))

    quantity = Quantity("H", "H(p)", NamedVariable("p", ("p", "p_1", "p1")))
    return Target(quantity, gap, (1 / 3, 1), sample_points(1 / 3, 1)[15:-15:12], scale, loss.params, 1e-6 * scale)


def _band_for_abstaining(loss: Loss) -> Target:
    found = link(loss)
    if not (loss.is_margin and found.recoverable and not found.spikes.size and abstain(loss).verdict.calibrated):
        raise InputError("This needs a margin loss with exactly one band that works at each cost.")
    quantity, span = Quantity("δ", r"\delta(d)", NamedVariable("d", ("d",))), (0.005, 0.5)
    return Target(
        quantity, lambda d: found.score(1 - d), span, sample_points(*span), loss.curve.score_scale, loss.params
    )


def _gap_of_three_items(loss: Loss) -> Target:
    pairs, scale = ranking(loss), loss.curve.scale

    def gap(p: Array) -> Array:
        return np.asarray(pairs.gap(np.stack([1 - p, 0 * p + 0.5, p], axis=-1)))

    quantity = Quantity("H", "H(p)", NamedVariable("p", ("p",)))
    return Target(quantity, gap, (0.5, 1), sample_points(0.5, 1)[15:-15:12], scale, loss.params, 1e-6 * scale)
