"""What the names in training code suggest. How a name is used counts for more: see `roles`."""

import math
import re

from calib_core.formula.reading import vocabulary

_LABEL = re.compile(r"labels?|targets?|true|truths?|gts?|tgts?|trg|lbls?|actuals?|gold|y(?:true|s|b|i|t)?")
_PREDICTION = re.compile(
    r"y?pred\w*|logits?|scores?|y?prob\w*|outputs?|outs?|inputs?|y?hat|est|estimat\w+|decision\w*|distances?|raw"
)
_SETTING = re.compile(
    r"weights?|w|smooth\w*|eps\w*|num|from|is|use|apply|with|scale|factor|ratio|rate|thresh\w*|temp\w*|ignore|index"
    r"|idx|size|reduction|mode|type|min|max|coef\w*|lam\w*|noise|cost|k|prior|clip|device|dtype"
)
_EPSILON = re.compile(r"eps\w*|tiny")
_OF_THE_DATA = re.compile(r"ignore\w*|index|idx|dim|axis|num|size|classes")


def spelled(name: str) -> str:
    """As a parameter is called: γ is gamma, and _scale is scale."""
    return "".join(vocabulary.GREEK.get(letter, letter) for letter in name.replace("ŷ", "yhat")).strip("_") or name


def _words(name: str) -> list[str]:
    return re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower())


def _has(name: str, words: re.Pattern[str]) -> bool:
    return any(map(words.fullmatch, _words(name)))


def is_a_setting(name: str) -> bool:
    """Such as pos_weight, label_smoothing or gamma."""
    return _has(name, _SETTING) or not vocabulary.GREEK_NAMES.isdisjoint(_words(name))


def is_a_label(name: str) -> bool:
    """Such as targets, y_batch or gt_score."""
    is_plainly = any(word != "y" and _LABEL.fullmatch(word) for word in _words(name))
    is_other = is_a_setting(name) or name in (*vocabulary.PROBABILITIES, *vocabulary.SCORES)
    return not is_other and _has(name, _LABEL) and (is_plainly or not _has(name, _PREDICTION))


def is_a_prediction(name: str) -> bool:
    """Such as logits, y_pred or pred_probs, and no single letter."""
    is_known = name in (*vocabulary.PROBABILITIES, *vocabulary.SCORES) and len(name) > 1
    return is_known or (_has(name, _PREDICTION) and not is_a_setting(name) and not is_a_label(name))


def is_an_input(name: str) -> bool:
    return is_a_label(name) or is_a_prediction(name) or name in (*vocabulary.VARIABLE_NAMES, "p")


def is_a_guard(name: str, value: float) -> bool:
    """Whether a default only keeps the arithmetic safe, or describes the data, so that it makes no slider."""
    is_small = 0 < abs(value) <= 1e-4 or math.isinf(value) or (_has(name, _EPSILON) and abs(value) < 0.01)
    return is_small or _has(name, _OF_THE_DATA)
