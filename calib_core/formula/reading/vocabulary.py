"""The names that mean something by themselves."""

import math

GREEK = dict(
    zip(
        "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ",
        (
            *("alpha", "beta", "gamma", "delta", "epsilon", "zeta", "eta", "theta", "iota", "kappa"),
            *("lambda", "mu", "nu", "xi", "pi", "rho", "sigma", "tau", "upsilon", "phi", "chi", "psi"),
            *("omega", "Gamma", "Delta", "Theta", "Lambda", "Xi", "Pi", "Sigma", "Phi", "Psi", "Omega"),
        ),
        strict=True,
    )
)
GREEK_NAMES = frozenset(GREEK.values())

CONSTANTS = {"e": math.e, "pi": math.pi, "inf": math.inf, "Inf": math.inf, "infinity": math.inf}

LABELS = frozenset({"y", "Y", "y_true", "ytrue", "label", "labels", "target", "targets"})
# Every spelling of "the model applied to the features" becomes this one name.
MODEL_OUTPUT = "f(x)"
SCORES = frozenset(
    {"t", "f", "s", MODEL_OUTPUT, "yhat", "fhat", "y_hat", "y_pred", "ypred", "yp", "y_score", "fx"}
    | {word + plural for word in ("score", "logit", "pred", "prediction", "output") for plural in ("", "s")}
)
# These are the margin even next to a label, where z or u could as well be the score.
EXPLICIT_MARGINS = frozenset({"a", "margin", "margins"})
MARGINS = EXPLICIT_MARGINS | {"z", "u", "m", "v", "x", "alpha", "t"}
VARIABLE_NAMES = LABELS | SCORES | MARGINS

# Names that are a probability only if the formula makes no sense with them as parameters.
TRUE_CLASS_PROBABILITIES = ("p_t", "pt", "p_y", "p_true", "p_correct", "phat_t", "phat_y")
PROBABILITIES = (
    *TRUE_CLASS_PROBABILITIES,
    *("p", "phat", "p_hat", "p_pred", "P", "prob", "probs", "proba", "probas", "y_prob", "y_proba"),
    *("probability", "probabilities"),
)
# Training code uses these names of the score for a probability just as often.
PREDICTIONS = frozenset(
    {"yhat", "y_hat", "y_pred", "ypred", "yp"}
    | {word + plural for word in ("pred", "prediction", "output") for plural in ("", "s")}
)
# Beside a label of 0 or 1, these may be the prediction too.
OTHER_PREDICTIONS = ("z", "x", "input", "inputs", "out", "q", "h", "a", "o", "u", "v", "mu")

# Before a condition or an interval these are the indicator function. Its other spellings become the last.
INDICATOR_SYMBOLS = ("1", "I", "chi", "indicator")

# Letters that usually name a function, so that h(1 - a) is not taken for a product.
FUNCTION_LETTERS = frozenset(
    {"f", "g", "h", "l", "F", "G", "H", "I", "L", "S", "ell", "phi", "psi", "theta", "Gamma", "Psi", "Theta"}
)


def names_a_probability(name: str) -> bool:
    return name in PROBABILITIES or ("prob" in name.lower() and "log" not in name.lower())
