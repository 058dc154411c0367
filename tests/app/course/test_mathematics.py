"""Formulas in a course's text, as people write them for LaTeX, Pandoc and MyST."""

import re
from html import unescape
from pathlib import Path

import pytest

from calib_core.app.course import folder
from calib_core.app.course.mathematics import with_plain_dollars
from calib_core.app.course.prose import as_html


def formulas(markdown):
    return [" ".join(unescape(each).split()) for each in re.findall(r'class="math[^>]*>([^<]*)<', as_html(markdown))]


def test_the_awkward_lesson():
    text = (Path(__file__).parents[2] / "reference/files/lesson_with_maths.md").read_text("utf-8").split("+++")[2]
    assert formulas(text) == [
        r"\vert 2\eta - 1\vert",
        r"\eta_1 = p_1",
        r"H(\eta) = |2\eta - 1|",
        r"\begin{align*} H &= C^- - C^* \\ &= |2\eta - 1| \end{align*}",
    ]
    assert "costs $0.68 and a gift brings $15 on" in as_html(text)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("From $5-$10, or 5 $ to 10 $.", []),
        ("It costs $5, and $x$ is $2$.", ["x", "2"]),
        (r"For $5 we set \(a_1 = 2\), so $b$ holds.", ["a_1 = 2", "b"]),
        (r"$ \eta = 1 $ and $ x $, but \$3", [r"\eta = 1", "x"]),
        (r"See \[3\] and \(as above\), or \(0\).", ["0"]),
        ("`$a$` and `\\(b\\)`\n\n```\n$c$ \\[d^2\\]\n```", []),
        ("- one\n\n  \\[\n  x^2\n  \\]\n- two", ["x^2"]),
        ("> \\[\n> x^2\n> \\]", ["x^2"]),
        ("So\n\\[ a \\\\[2pt] b^2 \\]\nand", [r"a \\[2pt] b^2"]),
        ("So \\begin{multline}a\\label{e}\\end{multline} and", [r"\begin{gather}a\end{gather}"]),
        ("$$\n\\begin{aligned}a\\end{aligned}\n$$", [r"\begin{aligned}a\end{aligned}"]),
        ("| a | b |\n|---|---|\n| $5 | $7 |\n| \\(|x|\\) | $\\|w\\|$ |", [r"\vert x\vert", r"\vert w\vert"]),
        ("|a|b|\n|-|-|\n|$3|$x$|", ["x"]),
        (r"Let $ a + b $ be, see \[B06\]", ["a + b"]),
        ("a $1.50-per-letter cost with gain_i and $y$, or 5$ and x_1 = 10$ here", ["y"]),
        (r"\begin{theorem} $x$ \end{theorem}", ["x"]),
    ],
)
def test_what_is_a_formula(text, expected):
    assert formulas(text) == expected
    assert with_plain_dollars(with_plain_dollars(text)) == with_plain_dollars(text)


def test_the_built_in_lessons_keep_their_formulas():
    for path in (folder.BUILT_IN / "lessons").glob("*.md"):
        text = path.read_text("utf-8")
        assert with_plain_dollars(text).split() == text.split()
