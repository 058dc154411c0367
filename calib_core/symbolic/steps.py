"""A derivation as lines on a blackboard. It holds only text, so the server can show it without loading SymPy."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from calib_core.symbolic.line_breaking import fitted

BASIS = "Derived symbolically, and checked numerically over the whole range."


class Line(NamedTuple):
    """One formula, as LaTeX without delimiters and as plain text."""

    latex: str
    text: str


class Step(NamedTuple):
    """`words` lead up to the formulas. They are plain text, and quote nothing that was typed."""

    title: str
    words: str
    lines: tuple[Line, ...] = ()
    latex_words: str = ""

    @property
    def markdown_words(self) -> str:
        return _in_markdown(self.words)


def _in_markdown(words: str) -> str:
    return re.sub(r"([*<>_])", r"\\\1", words)


@dataclass(frozen=True)
class Blackboard:
    """The steps that were completed, and `remarks` on what is missing."""

    steps: tuple[Step, ...] = ()
    remarks: tuple[str, ...] = ()
    is_complete: bool = True
    loss: Step | None = None

    @property
    def latex(self) -> str:
        """For a document that loads amsmath. Each display fits a line of 345 pt."""
        blocks = [f"% {BASIS}"] if self.steps else []
        names: dict[str, str] = {}
        for step in (self.loss, *self.steps) if self.steps and self.loss else self.steps:
            head = rf"\paragraph{{{step.title}.}} {step.latex_words}".strip()
            displays = (display for line in step.lines for display in fitted(line.latex, names))
            blocks.append("\n".join([head, *(rf"\[ {display} \]" for display in displays)]))
        return "\n\n".join(blocks) + "\n"

    @property
    def text(self) -> str:
        blocks = [
            "\n".join([f"{step.title}. {step.words}".strip(), *(f"  {line.text}" for line in step.lines)])
            for step in self.steps
        ]
        return "\n\n".join([*blocks, *self.remarks, *([BASIS] if self.steps else [])])

    @property
    def markdown(self) -> str:
        blocks = [
            "\n\n".join([f"**{step.title}.** {step.markdown_words}", *(f"$${line.latex}$$" for line in step.lines)])
            for step in self.steps
        ]
        return "\n\n".join([*blocks, *map(_in_markdown, self.remarks), *([f"*{BASIS}*"] if self.steps else [])])
