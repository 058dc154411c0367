"""Any text gives a well-formed tree or an InputError."""

import ast
import json
import random
import re
from contextlib import suppress
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from calib_core._util.errors import InputError
from calib_core.formula.code.arrays import ARRAY_FUNCTIONS, BY_FAMILY
from calib_core.formula.code.library_losses import LOSSES
from calib_core.formula.parse import parse_formula, parse_side
from calib_core.formula.printing import to_latex, to_text
from calib_core.formula.reading.functions import CALLABLE
from calib_core.formula.tree import Call, Parameter, walk
from tests.formula.exact_trees import ARITY
from tests.formula.test_code import READ, REFUSED
from tests.sample_losses import reference

TYPED = json.loads((Path(__file__).parents[1] / "reference/typed_losses.json").read_text(encoding="utf-8"))
SEEDS = [re.findall(r"\\?[A-Za-z]+|.", case["text"], re.DOTALL) for case in TYPED["cases"]]
PROGRAMS = [re.findall(r"\w+|\s+|.", case["text"]) for case in reference("code")]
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


def mutated(rng, seeds=SEEDS, spare=PIECES):
    pieces = list(rng.choice(seeds))
    for _ in range(rng.randint(1, 3)):
        start = rng.randint(0, len(pieces))
        pieces[start : start + rng.randint(0, 2)] = rng.choices(spare, k=rng.randint(0, 2))
    return "".join(pieces)


@settings(max_examples=200)
@given(st.text(max_size=30))
def test_any_text(text):
    check(text)


def test_damaged_formulas():
    rng = random.Random(0)
    for _ in range(3000):
        check(mutated(rng), rng.choice([parse_formula, parse_side]))


def test_damaged_code():
    rng, spare = random.Random(2), sorted({piece for seed in PROGRAMS for piece in seed})
    for _ in range(1000):
        check(mutated(rng, PROGRAMS, spare))


def test_code_with_one_expression_in_the_place_of_another():
    """These are all valid Python, so each is followed to its end."""
    rng, texts = random.Random(3), [*("".join(seed) for seed in PROGRAMS), *READ, *REFUSED]
    trees = [tree for text in texts if len(text) < 900 and (tree := _parsed(text))]
    spare = [
        node for tree in trees for node in ast.walk(tree) if isinstance(getattr(node, "ctx", ast.Load()), ast.Load)
    ]
    spare = [node for node in spare if isinstance(node, ast.expr) and not isinstance(node, ast.Slice | ast.Starred)]

    class Swapping(ast.NodeTransformer):
        def generic_visit(self, node):
            is_a_value = isinstance(node, ast.expr) and isinstance(getattr(node, "ctx", ast.Load()), ast.Load)
            return rng.choice(spare) if is_a_value and rng.random() < 0.04 else super().generic_visit(node)

    for _ in range(1500):
        check(ast.unparse(Swapping().visit(ast.parse(ast.unparse(rng.choice(trees))))))


def _parsed(text):
    with suppress(SyntaxError):
        return ast.parse(text)


def test_short_runs_of_pieces():
    rng = random.Random(1)
    for _ in range(3000):
        check("".join(rng.choices(PIECES, k=rng.randint(1, 6))))


def test_every_function_with_odd_arguments():
    for name in (*CALLABLE, *ARRAY_FUNCTIONS, *BY_FAMILY, *(name for table in LOSSES.values() for name in table)):
        for arguments in ("", "a", "a, None", "a > 0, 1, 2", "a, 'ab'", "[a > 0], [a]", "a, min=None"):
            check(f"{name}({arguments})")
            check(f"a.{name}({arguments})")
            check(f"torch.{name}({arguments})")
