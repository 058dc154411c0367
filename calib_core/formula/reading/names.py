"""The naming rules: which name is the label, the score, the margin or a parameter."""

from collections.abc import Collection, Mapping, Sequence

from calib_core._util.errors import InputError
from calib_core.formula.reading.operators import unknown_function
from calib_core.formula.reading.tokens import Token, at, inside, split_at
from calib_core.formula.reading.vocabulary import (
    CONSTANTS,
    EXPLICIT_MARGINS,
    FUNCTION_LETTERS,
    GREEK_NAMES,
    LABELS,
    MARGINS,
    MODEL_OUTPUT,
    SCORES,
    VARIABLE_NAMES,
)
from calib_core.formula.tree import LABEL, MARGIN, SCORE, Node, Number, Parameter, Variable

# With no label in sight these are the margin or a parameter; other names of the score are a mistake.
_SHORT_SCORES = ("t", "s")


class RivalVariablesError(InputError):
    """Several names could be the variable."""

    def __init__(self, message: str, position: int, names: Sequence[str]) -> None:
        super().__init__(message, position=position)
        self.names = names


def variables_after_semicolon(declared: Sequence[str], listed: Sequence[str], used: Collection[str]) -> list[str]:
    """The label of loss(z; y) and the score of loss(y; t), among names that are `listed` as parameters.

    Such a name is a variable only if the formula, which has the names `used`, lacks one in that role.
    """
    others = {name for name in used if name not in listed}
    listed = [name for name in listed if name in used]
    if others & EXPLICIT_MARGINS or not declared:
        return []
    if all(name in LABELS for name in declared):
        scores = [name for name in listed if name in SCORES] or [name for name in listed if name in MARGINS]
        return [] if others & SCORES else scores[:1]
    if LABELS & {*declared, *others} or (others & SCORES) - {*declared}:
        return []
    # Beside a margin, a target is as likely a level to reach.
    beside_score = not SCORES.difference(_SHORT_SCORES).isdisjoint(declared)
    labels = [name for name in listed if name in LABELS and (beside_score or not name.startswith("target"))]
    return ["y"] if "y" in labels else labels[:1]


class Names:
    """The names in a formula, with what the left-hand side and the caller say about them."""

    def __init__(self, tokens: Sequence[Token], declared: Collection[str], given: Collection[str]) -> None:
        self.tokens, self.declared, self.given = tokens, declared, given
        self.first_use: dict[str, Token] = {}
        for index, token in enumerate(tokens):
            if token.text == "E" and "E" not in given and at(tokens, index + 1).type == "POWER":
                token.text = "e"
            if token.type == "NAME" and token.text not in CONSTANTS:
                self.first_use.setdefault(token.text, token)
        self.free = [name for name in self.first_use if name not in given or name == "y"]

    def variables_of_loss(self) -> dict[str, Variable]:
        label = self._label()
        if label or any(name in LABELS for name in self.declared):
            return {**self._beside_label(label), **({label: LABEL} if label else {})}
        margin = self._margin()
        return {margin: MARGIN} if margin else {}

    def variables_with(self, prediction: str, label: str | None = None) -> dict[str, Variable]:
        """`prediction` in the place of the score, and the label: the one named, or else any that the formula has."""
        label = label or self._label()
        return {prediction: SCORE, **({label: LABEL} if label else {})}

    def variables_of_side(self) -> dict[str, Variable]:
        for name in self.free:
            if name in LABELS:
                raise self.first_use[name].refusal(
                    f"One side of a loss has a fixed label, so it cannot use {name}. Write it in the score t."
                )
        candidates = self._declared() or [name for name in self.free if name in VARIABLE_NAMES]
        if "t" in candidates and not EXPLICIT_MARGINS.intersection(candidates):
            candidates = ["t"]
        score = self._only(candidates, "score", "L(t) = ...")
        if not score and self.free:
            raise self._no_variable("Write this side in the score t")
        return {score: SCORE} if score else {}

    def assign(self, variables: Mapping[str, Variable]) -> None:
        for token in self.tokens:
            if token.type != "NAME":
                continue
            value = CONSTANTS.get(token.text)
            meaning: Node = Parameter(token.text) if value is None else Number(value)
            token.meaning = variables.get(token.text, meaning)
            if token.meaning == Parameter(MODEL_OUTPUT):
                raise self._score_without_label(MODEL_OUTPUT)

    def refuse_unknown_functions(self) -> None:
        """A name before a bracket multiplies it, unless it looks like a function."""
        names = [index for index, token in enumerate(self.tokens) if token.type == "NAME"]
        calls = [index for index in names if at(self.tokens, index + 1).text in ("(", "[", r"\{")]
        plain = {self.tokens[index].text for index in set(names).difference(calls)}
        for index in calls:
            token, content = self.tokens[index], inside(self.tokens, index + 1)
            name, stem = token.text, token.text.partition("_")[0]
            if len(split_at(content, "COMMA")) > 1:
                raise unknown_function(token)
            if name in self.given or name in CONSTANTS or name in plain or name in LABELS:
                continue
            lone_name = [part.type for part in content] in (["NAME"], ["MINUS", "NAME"])
            if name in VARIABLE_NAMES and name not in FUNCTION_LETTERS and not lone_name:
                continue
            if lone_name or stem in FUNCTION_LETTERS or (len(stem) > 1 and stem not in GREEK_NAMES):
                raise unknown_function(token, f"Write it out, or write {name}*(...) if {name} is a factor.")

    def _label(self) -> str | None:
        labels = [name for name in self.free if name in LABELS]
        return self._only(["y"] if "y" in labels and "target" in labels else labels, "label")

    def _declared(self) -> list[str]:
        """The arguments that the formula uses. An argument is a variable even if it was given a value."""
        used = [name for name in self.first_use if name in self.declared and name not in LABELS]
        return [name for name in used if name in self.free] or used[: len(self.declared) == 1]

    def _beside_label(self, label: str | None) -> dict[str, Variable]:
        declared = self._declared()
        scores = [name for name in declared if name in SCORES]
        if not scores:
            scores = [name for name in self.free if name in SCORES]
            if any(name in LABELS for name in self.declared):
                scores += [name for name in declared if name not in EXPLICIT_MARGINS]
        if score := self._only(scores, "score", "L(y, t) = ..."):
            if "a" in self.free and score not in self.declared:
                raise self.first_use["a"].refusal(
                    f"Next to {score}, a is ambiguous. Write y*{score} if it is the margin, "
                    f"or start with L(y, {score}) = if it is a parameter."
                )
            return {score: SCORE}
        if margin := self._only([name for name in self.free if name in EXPLICIT_MARGINS], "margin"):
            return {margin: MARGIN}
        others = [name for name in self.free if name != label]
        if not self.first_use or (not others and any(name in SCORES for name in self.declared)):
            return {}
        if "p" in others:
            raise self.first_use["p"].refusal(
                "p is not a score, and this could not be read with p as a probability. "
                "Cross-entropy is -y*log(p) - (1 - y)*log(1 - p), or log(1 + exp(-y*t)) for labels -1 and +1."
            )
        if label is None:
            raise self._no_variable("Write it in the label y and the score t")
        raise self.first_use[others[0] if others else label].refusal(
            f"{label} is the label, but no score appears. Call the score t, f, f(x), s or ŷ, "
            "or declare it, as in L(y, z) = ..."
        )

    def _margin(self) -> str | None:
        candidates = self._declared()
        if len(candidates) > 1 and any(name in MARGINS for name in candidates):
            candidates = [name for name in candidates if name in VARIABLE_NAMES]
        if not self.declared:
            for name in self.free:
                if name in SCORES and name not in _SHORT_SCORES:
                    raise self._score_without_label(name)
            candidates = [name for name in self.free if name in MARGINS]
        margin = self._only(candidates, "margin", f"phi({candidates[-1]}) = ..." if candidates else "")
        if margin is None and self.declared and self.free:
            raise self._no_variable(f"The left-hand side declares {', '.join(self.declared)}, so use that")
        if margin is None and self.first_use and not self.declared:
            raise self._no_variable("Write it in the margin a, or in the label y and the score t")
        return margin

    def _only(self, candidates: list[str], role: str, head: str = "") -> str | None:
        if len(candidates) > 1:
            first, second = candidates[:2]
            advice = f"Start with a left-hand side, such as {head}" if head else "Rename one of them."
            message = f"Two candidate variables, {first} and {second}: cannot tell which is the {role}. {advice}"
            raise RivalVariablesError(message, self.first_use[second].position, candidates)
        return candidates[0] if candidates else None

    def _score_without_label(self, name: str) -> InputError:
        return self.first_use[name].refusal(
            f"{name} is the score, but the label y does not appear. Write y*{name} for the margin."
        )

    def _no_variable(self, advice: str) -> InputError:
        name = (self.free or list(self.first_use))[0]
        state = "was given a value, so it is a parameter" if name in self.given else "is an unknown name"
        return self.first_use[name].refusal(f"The formula has no variable: {name} {state}. {advice}.")
