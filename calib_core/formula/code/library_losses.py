"""The losses of PyTorch, Keras, TensorFlow and Optax, each with its own library's arguments and defaults.

Their guards against log(0) are left out: those change a loss only within 1e-7 of p = 0 or 1.
"""

from collections.abc import Callable
from typing import Any

from calib_core.formula.code.arrays import Ignored
from calib_core.formula.code.batch import reduced
from calib_core.formula.code.values import Dotted, Held, Unbound, UnreadableError, needed, number
from calib_core.formula.terms import Term, term
from calib_core.formula.tree import Number

_Sides = tuple[Term, Term]
_ONE, _TWO, _QUARTER = (Term(Number(value)) for value in (1.0, 2.0, 0.25))
_AVERAGES = ("mean", "elementwise_mean", "auto", "sum_over_batch_size")


def reduced_by(loss: Term, reduction: Held, at: int) -> Term:
    """A reduction that the code leaves open is taken to be the default."""
    word = reduction.path[-1].lower() if isinstance(reduction, Dotted) else needed(reduction)
    if word in ("none", None):
        return loss
    if word == "sum":
        return reduced("sum", loss, at)
    if word in _AVERAGES or isinstance(word, Unbound):
        return reduced("averaged", loss, at)
    raise UnreadableError("reduction must be 'none', 'mean' or 'sum'.")


def _as_torch_does(loss: Term, size_average: Held, reduce: Held, reduction: Held, at: int) -> Term:
    """The two older flags overrule `reduction`."""
    if size_average is not None or reduce is not None:
        reduction = "none" if needed(reduce) is False else "sum" if needed(size_average) is False else "mean"
    return reduced_by(loss, reduction, at)


def _surprises(x: Term, is_logit: bool) -> _Sides:
    """−log p and −log(1 − p)."""
    return (term("softplus", -x), term("softplus", x)) if is_logit else (-term("log", x), -term("log", 1 - x))


def _mixed(target: Term, sides: _Sides) -> Term:
    return target * sides[0] + (1 - target) * sides[1]


def _times(factor: Term | None, value: Term) -> Term:
    return value if factor is None else factor * value


def _cross_entropy(x: Term, target: Term, is_logit: bool = True, pos_weight: Term | None = None) -> Term:
    positive, negative = _surprises(x, is_logit)
    return _mixed(target, (_times(pos_weight, positive), negative))


def _focal(x: Term, target: Term, is_logit: bool, alpha: Term | None, gamma: Term) -> Term:
    p = term("sigmoid", x) if is_logit else x
    loss = _mixed(target, (1 - p, p)) ** gamma * _cross_entropy(x, target, is_logit)
    return _times(alpha and _mixed(target, (alpha, 1 - alpha)), loss)


def _smoothed(target: Term, smoothing: Term | None) -> Term:
    return target if smoothing is None or smoothing.node == Number(0.0) else target * (1 - smoothing) + smoothing / 2


def _huber(error: Term, delta: Term) -> Term:
    return term("where", abs(error) < delta, error**2 / 2, delta * (abs(error) - delta / 2))


# fmt: off
def _torch_bce(
    x: Term, target: Term, weight: Term | None = None, size_average: Held = None, reduce: Held = None,
    reduction: Held = "mean", *, at: int,
) -> Term:
    return _as_torch_does(_times(weight, _cross_entropy(x, target, False)), size_average, reduce, reduction, at)


def _torch_bce_with_logits(
    x: Term, target: Term, weight: Term | None = None, size_average: Held = None, reduce: Held = None,
    reduction: Held = "mean", pos_weight: Term | None = None, *, at: int,
) -> Term:
    loss = _times(weight, _cross_entropy(x, target, True, pos_weight))
    return _as_torch_does(loss, size_average, reduce, reduction, at)


def _torch_plain(loss: Callable[[Term, Term], Term]) -> Callable[..., Term]:
    def function(
        x: Term, target: Term, size_average: Held = None, reduce: Held = None, reduction: Held = "mean", *, at: int
    ) -> Term:
        return _as_torch_does(loss(x, target), size_average, reduce, reduction, at)

    return function


def _torch_smooth_l1(
    x: Term, target: Term, size_average: Held = None, reduce: Held = None, reduction: Held = "mean",
    beta: Term = _ONE, *, at: int,
) -> Term:
    error = abs(x - target)
    loss = term("where", error < beta, error**2 / (2 * beta), error - beta / 2)
    return _as_torch_does(loss, size_average, reduce, reduction, at)


def _torch_huber(x: Term, target: Term, reduction: Held = "mean", delta: Term = _ONE, *, at: int) -> Term:
    return reduced_by(_huber(x - target, delta), reduction, at)


def _torchvision_focal(
    x: Term, target: Term, alpha: Term = _QUARTER, gamma: Term = _TWO, reduction: Held = "none", *, at: int
) -> Term:
    """A negative alpha switches the class weights off."""
    weight = term("where", term("ge", alpha, 0), _mixed(target, (alpha, 1 - alpha)), 1)
    return reduced_by(weight * _focal(x, target, True, None, gamma), reduction, at)


def _keras_bce(
    target: Term, x: Term, from_logits: bool = False, label_smoothing: Term | None = None, axis: Ignored = None
) -> Term:
    return _cross_entropy(x, _smoothed(target, label_smoothing), from_logits)


def _keras_focal(
    target: Term, x: Term, apply_class_balancing: bool = False, alpha: Term = _QUARTER, gamma: Term = _TWO,
    from_logits: bool = False, label_smoothing: Term | None = None, axis: Ignored = None,
) -> Term:
    return _focal(x, _smoothed(target, label_smoothing), from_logits, alpha if apply_class_balancing else None, gamma)
# fmt: on


def _keras_hinge(target: Term, x: Term) -> Term:
    """Keras turns labels 0 and 1 into ±1."""
    return term("max", 0, 1 - term("where", target > 0, 1, -1) * x)


def _keras_huber(target: Term, x: Term, delta: Term = _ONE) -> Term:
    return _huber(x - target, delta)


def _weighted_cross_entropy(target: Term, x: Term, pos_weight: Term) -> Term:
    return _cross_entropy(x, target, True, pos_weight)


def _optax_focal(x: Term, target: Term, alpha: Term | None = None, gamma: Term = _TWO) -> Term:
    return _focal(x, target, True, alpha, gamma)


def _optax_huber(x: Term, target: Term, delta: Term = _ONE) -> Term:
    return _huber(x - target, delta)


def _of_two(loss: Callable[[Term, Term], Term], is_target_first: bool = False) -> Callable[..., Term]:
    if is_target_first:
        return lambda target, x: loss(number(x), number(target))
    return lambda x, target: loss(number(x), number(target))


def _squared(x: Term, target: Term) -> Term:
    return (x - target) ** 2


def _absolute(x: Term, target: Term) -> Term:
    return abs(x - target)


def _by_name(table: dict[str, Callable[..., Any]]) -> dict[str, Callable[..., Any]]:
    return {name: function for names, function in table.items() for name in names.split()}


# fmt: off
# For each library: the names of a function, then the name of its class, if it has one.
LOSSES = {
    "torch": _by_name({
        "binary_cross_entropy BCELoss": _torch_bce,
        "binary_cross_entropy_with_logits BCEWithLogitsLoss": _torch_bce_with_logits,
        "soft_margin_loss SoftMarginLoss": _torch_plain(lambda x, target: term("softplus", -(target * x))),
        "mse_loss MSELoss": _torch_plain(_squared),
        "l1_loss L1Loss": _torch_plain(_absolute),
        "smooth_l1_loss SmoothL1Loss": _torch_smooth_l1,
        "huber_loss HuberLoss": _torch_huber,
        "sigmoid_focal_loss": _torchvision_focal,
    }),
    "keras": _by_name({
        "binary_crossentropy BinaryCrossentropy": _keras_bce,
        "binary_focal_crossentropy BinaryFocalCrossentropy": _keras_focal,
        "hinge Hinge": _keras_hinge,
        "squared_hinge SquaredHinge": _of_two(lambda x, target: _keras_hinge(target, x) ** 2, True),
        "mean_squared_error mse MeanSquaredError": _of_two(_squared, True),
        "mean_absolute_error mae MeanAbsoluteError": _of_two(_absolute, True),
        "huber Huber": _keras_huber,
    }),
    "tensorflow": _by_name({
        "sigmoid_cross_entropy_with_logits": _of_two(_cross_entropy, True),
        "weighted_cross_entropy_with_logits": _weighted_cross_entropy,
    }),
    "optax": _by_name({
        "sigmoid_binary_cross_entropy": _of_two(_cross_entropy),
        "sigmoid_focal_loss": _optax_focal,
        "hinge_loss": _of_two(lambda x, target: term("max", 0, 1 - target * x)),
        "perceptron_loss": _of_two(lambda x, target: term("max", 0, -(target * x))),
        "squared_error": _of_two(_squared),
        "l2_loss": _of_two(lambda x, target: _squared(x, target) / 2),
        "huber_loss": _optax_huber,
    }),
}
# fmt: on
