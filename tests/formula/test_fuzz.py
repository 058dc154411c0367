"""Any text gives a well-formed tree or an InputError."""

import json
import random
import re
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from calib_core._util.errors import InputError
from calib_core.formula.parse import parse_formula, parse_side
from calib_core.formula.printing import to_latex, to_text
from calib_core.formula.reading.functions import CALLABLE
from calib_core.formula.tree import Call, Parameter, walk
from tests.formula.exact_trees import ARITY

TYPED = json.loads((Path(__file__).parents[1] / "reference/typed_losses.json").read_text(encoding="utf-8"))
SEEDS = [re.findall(r"\\?[A-Za-z]+|.", case["text"], re.DOTALL) for case in TYPED["cases"]]
PIECES = [
    *sorted({piece for seed in SEEDS for piece in seed}),
    *(
        "{}",
        "()",
        "None",
        "min=",
        "dtype=",
        ".mean()",
        "np.float32",
        " else ",
        " if ",
        "~",
        "!",
        "logit",
        ":",
        "∈",
        "->",
        "'ab'",
    ),
]


def check(text, parse=parse_formula):
    try:
        tree = parse(text)
    except InputError as error:
        assert error.text == text
        assert 0 <= error.position <= len(text)
        return
    for node in walk(tree):
        if isinstance(node, Call):
            assert len(node.args) == ARITY[node.op], text
        elif isinstance(node, Parameter):
            assert re.fullmatch(r"[A-Za-z][A-Za-z0-9_]*", node.name), text
    assert to_text(tree, head=False)
    assert to_latex(tree, head=False)


def mutated(rng):
    pieces = list(rng.choice(SEEDS))
    for _ in range(rng.randint(1, 3)):
        start = rng.randint(0, len(pieces))
        pieces[start : start + rng.randint(0, 2)] = rng.choices(PIECES, k=rng.randint(0, 2))
    return "".join(pieces)


@settings(max_examples=200)
@given(st.text(max_size=30))
def test_any_text(text):
    check(text)


def test_damaged_formulas():
    rng = random.Random(0)
    for _ in range(3000):
        check(mutated(rng), rng.choice([parse_formula, parse_side]))


def test_short_runs_of_pieces():
    rng = random.Random(1)
    for _ in range(3000):
        check("".join(rng.choices(PIECES, k=rng.randint(1, 6))))


def test_every_function_with_odd_arguments():
    for name in CALLABLE:
        for arguments in ("", "a", "a, None", "a > 0, 1, 2", "a, 'ab'", "[a > 0], [a]", "a, min=None"):
            check(f"{name}({arguments})")
            check(f"a.{name}({arguments})")
