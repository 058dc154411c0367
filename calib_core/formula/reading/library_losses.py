"""The losses of PyTorch, Keras and their kin, as formulas in a prediction and a target of 0 or 1.

The libraries' guards against log(0) are left out: they change a loss only within 1e-7 of p = 0 or 1.
"""

from collections.abc import Callable
from functools import partial

from calib_core._util.errors import InputError
from calib_core.formula.reading.tokens import Token
from calib_core.formula.terms import Term, term
from calib_core.formula.tree import Node, Number, Parameter

# The arguments that are True or False, and not a number.
FLAGS = ("from_logits", "apply_class_balancing")
_Flag = Node | Token | None
_Sides = tuple[Term, Term]
_USUAL_ALPHA, _USUAL_GAMMA = Number(0.25), Number(2.0)


def _is_set(flag: _Flag) -> bool:
    word = flag.text if isinstance(flag, Token) else flag.name if isinstance(flag, Parameter) else ""
    if flag is not None and word not in ("True", "False"):
        raise InputError(f"{' and '.join(FLAGS)} must be True or False.")
    return word == "True"


def _surprises(x: Node, is_logit: bool) -> _Sides:
    """−log p and −log(1 − p)."""
    value = Term(x)
    if is_logit:
        return term("softplus", -value), term("softplus", value)
    return -term("log", value), -term("log", 1 - value)


def _mixed(target: Term, sides: _Sides) -> Term:
    return target * sides[0] + (1 - target) * sides[1]


def _times(factor: Node | None, value: Term) -> Term:
    return value if factor is None else Term(factor) * value


def _smoothed(target: Node, smoothing: Node | None) -> Term:
    return Term(target) if smoothing is None else Term(target) * (1 - Term(smoothing)) + Term(smoothing) / 2


def _cross_entropy(
    is_logit: bool, x: Node, target: Node, weight: Node | None = None, pos_weight: Node | None = None
) -> Node:
    positive, negative = _surprises(x, is_logit)
    return _times(weight, _mixed(Term(target), (_times(pos_weight, positive), negative))).node


def _keras_cross_entropy(target: Node, x: Node, from_logits: _Flag, smoothing: Node | None) -> Node:
    return _mixed(_smoothed(target, smoothing), _surprises(x, _is_set(from_logits))).node


def _focal(x: Node, target: Term, is_logit: bool, alpha: Node | None, gamma: Node | None) -> Node:
    p = term("sigmoid", Term(x)) if is_logit else Term(x)
    loss = _mixed(target, (1 - p, p)) ** Term(gamma or _USUAL_GAMMA) * _mixed(target, _surprises(x, is_logit))
    return (loss if alpha is None else _mixed(target, (Term(alpha), 1 - Term(alpha))) * loss).node


def _torchvision_focal(x: Node, target: Node, alpha: Node | None, gamma: Node | None) -> Node:
    """A negative alpha switches the class weights off."""
    unweighted = isinstance(alpha, Number) and alpha.value < 0
    return _focal(x, Term(target), True, None if unweighted else alpha or _USUAL_ALPHA, gamma)


def _keras_focal(
    target: Node,
    x: Node,
    balancing: _Flag,
    alpha: Node | None,
    gamma: Node | None,
    from_logits: _Flag,
    smoothing: Node | None,
) -> Node:
    weight = (alpha or _USUAL_ALPHA) if _is_set(balancing) else None
    return _focal(x, _smoothed(target, smoothing), _is_set(from_logits), weight, gamma)


def _of_logit(x: Node, target: Node, pos_weight: Node | None = None) -> Node:
    return _cross_entropy(True, x, target, pos_weight=pos_weight)


# For each set of names, the arguments in the form of `functions.Function`, and what builds the tree.
LIBRARY_LOSSES: dict[str, tuple[str, Callable[..., Node]]] = {
    "binary_cross_entropy": ("x target weight?", partial(_cross_entropy, False)),
    "binary_cross_entropy_with_logits": ("x target weight? pos_weight?", partial(_cross_entropy, True)),
    "binary_crossentropy": ("target x from_logits? label_smoothing?", _keras_cross_entropy),
    "sigmoid_binary_cross_entropy": ("x target", _of_logit),
    "sigmoid_cross_entropy_with_logits": ("target x", lambda target, x: _of_logit(x, target)),
    "weighted_cross_entropy_with_logits": ("target x pos_weight", lambda target, x, w: _of_logit(x, target, w)),
    "sigmoid_focal_loss": ("x target alpha? gamma?", _torchvision_focal),
    "binary_focal_crossentropy": (
        "target x apply_class_balancing? alpha? gamma? from_logits? label_smoothing?",
        _keras_focal,
    ),
    "mse_loss": ("x target", lambda x, target: ((Term(x) - Term(target)) ** 2).node),
    "l1_loss": ("x target", lambda x, target: abs(Term(x) - Term(target)).node),
    "xlogy": ("x other", lambda x, other: (Term(x) * term("log", Term(other))).node),
}
# For each class, its function, and the arguments that stand in where the text only makes the object.
LOSS_LAYERS = {
    "BCELoss": ("binary_cross_entropy", "p", "y"),
    "BCEWithLogitsLoss": ("binary_cross_entropy_with_logits", "t", "y"),
    "BinaryCrossentropy": ("binary_crossentropy", "y_true", "y_pred"),
    "BinaryFocalCrossentropy": ("binary_focal_crossentropy", "y_true", "y_pred"),
}
