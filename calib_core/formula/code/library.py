"""What a call into a library means. Every argument is read, is known to change nothing, or is refused."""

import inspect
import re
from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial
from typing import Any

from calib_core._util.errors import InputError
from calib_core.formula.code.arrays import ARRAY_FUNCTIONS, BY_FAMILY, Ignored, cast
from calib_core.formula.code.library_losses import LOSSES, reduced_by
from calib_core.formula.code.values import (
    CouplingError,
    Dotted,
    Held,
    ManyClassesError,
    Partial,
    Scalar,
    UnreadableError,
    number,
    scalar,
)
from calib_core.formula.reading.functions import CALLABLE, Function
from calib_core.formula.reading.spelling import misspelt
from calib_core.formula.terms import Term

# What these names are taken for where no import says.
MODULES = {
    **{name: (name,) for name in ("numpy", "scipy", "math", "torch", "torchvision", "keras", "tensorflow", "jax")},
    **{name: (name,) for name in ("optax", "functools", "ops", "losses", "backend", "Math")},
    **{"np": ("numpy",), "jnp": ("jax", "numpy"), "lax": ("jax", "lax"), "tf": ("tensorflow",), "th": ("torch",)},
    **{"F": ("torch", "nn", "functional"), "nn": ("torch", "nn"), "K": ("keras", "backend"), "sp": ("scipy",)},
    **{"special": ("scipy", "special"), "stats": ("scipy", "stats"), "norm": ("scipy", "stats", "norm")},
}
_FAMILIES = {"torchvision": "torch", "scipy": "numpy", "flax": "jax", "Math": "math"}
# Without a module, any other name of a loss is as likely to be the author's own.
_TELLING = re.compile(r"(?i).*entropy.*|bce\w*loss|(?:soft_?margin|mse|l1|sigmoid_focal)_?loss")
_LAYERS = {
    **{name: name.lower() for name in ("ReLU", "ReLU6", "ELU", "Hardtanh", "Softplus", "Softsign")},
    **{name: name.lower() for name in ("Sigmoid", "LogSigmoid", "Tanh")},
    "LeakyReLU": "leaky_relu",
}
_LEAKS = {"torch": 0.01, "jax": 0.01, "tensorflow": 0.2, "keras": 0.2}
_KERAS_EPSILON = 1e-7
_SYNONYMS = {
    "x": "input inputs features logits output y_pred a t data value tensor input_tensor predictions predictor_outputs",
    "other": "y b x2",
    "target": "targets labels y_true",
    "min": "a_min min_val min_value clip_value_min",
    "max": "a_max max_val max_value clip_value_max",
    "axis": "dim reduction_indices",
    "alpha": "negative_slope",
    "exponent": "y",
    "condition_": "condition",
}
_IDLE_KEYWORDS = ("name", "device", "requires_grad", "non_blocking", "copy", "keepdim", "keepdims", "keep_dims")
_OF_CLASSES = re.compile(
    r"(?i)(?:log_?)?softmax.*|cross_?entropy(?:loss)?|nll_?loss|.*categorical.*|one_?hot|argmax|gather.*|take|scatter_?"
    r"|eye|multi_?margin_?loss|sparse_softmax.*|take_along_\w+"
)
_OF_THE_BATCH = re.compile(
    r"(?:arg)?sort|top_?k|kthvalue|cum(?:sum|prod)|(?:reduce_)?(?:std|var|prod|any|all)|median|quantile|percentile"
    r"|norm|normalize|count_nonzero|nonzero|bincount|unique|histc|flip|roll|diff|outer|cdist|cosine_similarity"
)


def is_only_in_code(name: str) -> bool:
    """Whether a call of this name, with no module, shows a text to be code."""
    is_a_loss = _TELLING.fullmatch(name) and any(name in table for table in LOSSES.values())
    return bool(is_a_loss or name in ARRAY_FUNCTIONS) and name not in CALLABLE and len(name) > 2


def family_of(function: Dotted) -> str:
    """Such as "torch". It is "" for a name with no module, and "method" for a method of an array."""
    *modules, _ = function.path
    return "keras" if "keras" in modules else _FAMILIES.get(modules[0], modules[0]) if modules else ""


def is_a_class(function: Dotted) -> bool:
    name = function.path[-1]
    return name in _LAYERS or (name[0].isupper() and _loss(function) is not None)


def called(function: Dotted, args: Sequence[Held], keywords: Mapping[str, Held], at: int) -> Held:
    """The result of a call that starts at the position `at`."""
    name, family = function.path[-1], family_of(function)
    if name == "partial" and args:
        return Partial(args[0], tuple(args[1:]), keywords=dict(keywords))
    if name == "epsilon" and family == "keras" and not args:
        return scalar(_KERAS_EPSILON)
    has_an_input = args and (family == "" or (isinstance(args[0], Term) and not isinstance(args[0], Scalar)))
    if is_a_class(function) and not (name in _LAYERS and has_an_input):
        named = dict(zip(_attributes(function), args, strict=False)) if family == "torch" else {}
        return Partial(partial(_layer_called, function, tuple(args[len(named) :]), at), keywords=named | {**keywords})
    name = _LAYERS.get(name, name)
    if name == "leaky_relu" and len(args) == 1 and not {"alpha", "negative_slope"} & {*keywords} and family in _LEAKS:
        args = [*args, scalar(_LEAKS[family])]
    if name in ("log", "ln") and len(args) > 1 and family not in ("", "math"):
        raise UnreadableError("This log takes no base. Divide by the logarithm of the base.")
    try:
        return _applied(_loss(function) or _function(function, name), name, args, keywords, at)
    except NotImplementedError:
        raise _unknown(function) from None


def _layer_called(layer: Dotted, options: tuple[Held, ...], at: int, /, *args: Held, **keywords: Held) -> Held:
    """A class takes the arguments that follow the inputs of its function."""
    *modules, name = layer.path
    if name in _LAYERS:
        kept = {key: value for key, value in keywords.items() if key != "inplace"}
        flagless = [option for option in options if not isinstance(option, bool)]
        return called(Dotted((*modules, _LAYERS[name])), [*args, *flagless], kept, at)
    function = _loss(layer)
    assert function is not None
    if name not in LOSSES["keras"]:
        return _applied(function, name, [*args, *options], keywords, at)
    reduction, weight = keywords.pop("reduction", "auto"), keywords.pop("sample_weight", (*args, None, None, None)[2])
    loss = _applied(function, name, [*args[:2], *options], keywords, at)
    return reduced_by(loss if weight is None else number(weight) * loss, reduction, at)


def _attributes(layer: Dotted) -> list[str]:
    """What a loss's class looks up at each call, in the order of its arguments. Keras's keep the rest to themselves."""
    if layer.path[-1] in LOSSES["keras"]:
        return ["reduction"]
    function = _loss(layer)
    return [name for name in inspect.signature(function).parameters if name != "at"][2:] if function else []


def with_attribute(layer: Held, name: str, value: Held) -> Partial | None:
    """A library's loss after one of its attributes is set. None if it has no such attribute."""
    made = getattr(layer, "function", None)
    if isinstance(made, partial) and name in {*_attributes(made.args[0])} - {"size_average", "reduce"}:
        return Partial(made, keywords=layer.keywords | {name: value})
    return None


def inputs_of(layer: Held) -> tuple[str, ...]:
    """Names for the inputs of a library's loss that is made, but not called."""
    function = layer.function if isinstance(layer, Partial) else layer
    function = function.args[0] if isinstance(function, partial) else function
    if not isinstance(function, Dotted) or not _loss(function) or (function is layer and is_a_class(function)):
        return ()
    name = function.path[-1]
    if name in LOSSES["keras"] or name in LOSSES["tensorflow"]:
        return "y_true", "y_pred"
    return ("p", "y") if name in ("BCELoss", "binary_cross_entropy") else ("t", "y")


def _loss(function: Dotted) -> Callable[..., Any] | None:
    name, family = function.path[-1], family_of(function)
    families = {"tensorflow": ["tensorflow", "keras"], "jax": ["optax"]}.get(family, [family])
    if family in ("", "ops", "losses", "backend") and not function.is_imported and _TELLING.fullmatch(name):
        families = list(LOSSES)
    return next((LOSSES[each][name] for each in families if name in LOSSES.get(each, ())), None)


def _function(function: Dotted, name: str) -> Callable[..., Any]:
    family = family_of(function)
    if function.path[-2:-1] == ("norm",):
        name = f"norm_{name}"
    elif name == "gamma" and family:
        name = "Gamma"
    if name in BY_FAMILY:
        return partial(BY_FAMILY[name], family)
    if name in ARRAY_FUNCTIONS and (family or name not in ("sign", "sgn")):
        return ARRAY_FUNCTIONS[name]
    if known := CALLABLE.get(name) or CALLABLE.get({"sigma": "sigmoid", "Phi": "norm_cdf"}.get(name, name.lower())):
        return _with_signature(known)
    raise NotImplementedError


@cache
def _with_signature(function: Function) -> Callable[..., Term]:
    """One of the notation's functions. Where that takes many values, a library's takes two."""
    slots = function.arguments.replace("...", "x other").split()

    def applied(*values: Term | None) -> Term:
        return Term(function.lower(*(value and value.node for value in values)))

    parameters = [
        inspect.Parameter(slot.rstrip("?"), inspect.Parameter.POSITIONAL_OR_KEYWORD, annotation=Term) for slot in slots
    ]
    optional = [each.replace(default=None, annotation=Term | None) for each in parameters]
    chosen = [(optional if slot.endswith("?") else parameters)[at] for at, slot in enumerate(slots)]
    vars(applied)["__signature__"] = inspect.Signature(chosen)
    return applied


def _applied(function: Callable[..., Any], name: str, args: Sequence[Held], named: Mapping[str, Held], at: int) -> Held:
    signature = inspect.signature(function)
    slots = signature.parameters
    keywords = {_slot(key, slots): value for key, value in named.items() if key not in _IDLE_KEYWORDS}
    data_type = keywords.pop("dtype", None)
    try:
        bound = signature.bind(*args, **keywords, **({"at": at} if "at" in slots else {}))
    except TypeError:
        usage = ", ".join(slot.rstrip("_") for slot in slots if slot != "at")
        extra = next((key for key in keywords if key not in slots), None)
        fault = f"cannot take {extra}= here" if extra else "does not fit these arguments"
        raise UnreadableError(f"{name} {fault}. It is read as {name}({usage}).") from None
    for slot, value in bound.arguments.items():
        kind = slots[slot].annotation
        if kind is Term or (kind == Term | None and value is not None):
            bound.arguments[slot] = number(value)
        elif kind is bool and not isinstance(value, bool):
            raise UnreadableError(f"In {name}, {slot} must be True or False.")
        elif kind is not Ignored and isinstance(value, UnreadableError):
            raise value
    bound.apply_defaults()
    try:
        result = function(*bound.args, **bound.kwargs)
    except UnreadableError:
        raise
    except InputError as error:
        raise UnreadableError(f"In {name}: {error}") from None
    return result if data_type is None else cast(result, data_type, at=at)


def _slot(keyword: str, slots: Mapping[str, object]) -> str:
    if keyword in slots and keyword != "at":
        return keyword
    fitting = (slot for slot, others in _SYNONYMS.items() if slot in slots and keyword in others.split())
    return next(fitting, "at " if keyword == "at" else keyword)


def _unknown(function: Dotted) -> UnreadableError:
    name = function.path[-1]
    if _OF_CLASSES.fullmatch(name):
        return ManyClassesError(f"{name} works on a score for each class")
    if _OF_THE_BATCH.fullmatch(name):
        return CouplingError(f"{name} looks at a whole array")
    near = misspelt(name.lower(), CALLABLE)
    advice = f"Did you mean {near}?" if near else "Paste its definition too, or write it out."
    return UnreadableError(f"Unknown function {name}: it is not defined here, nor one that Calib knows. {advice}")
