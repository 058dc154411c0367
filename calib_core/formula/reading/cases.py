"""Definitions by cases: their punctuation, and the tree that they become."""

import operator
from collections.abc import Sequence
from dataclasses import replace
from itertools import product

from calib_core.formula.reading.limits import check_size
from calib_core.formula.reading.operators import decimal_comma, is_decimal_comma
from calib_core.formula.reading.tokens import (
    OPERAND_ENDS,
    OPERAND_STARTS,
    Token,
    after,
    at,
    inside,
    outermost,
    split_at,
)
from calib_core.formula.tree import COMPARISONS, LABEL, Call, Node, Number, call, walk

# The value where no case applies. Evaluation refuses the loss if it is ever reached.
UNDEFINED = call("div", Number(0.0), Number(0.0))

_FILLERS = ("&", ",", ";", ":", ".", "if")
_MOST_COMPARISONS_TRIED = 5


def read_cases(tokens: list[Token]) -> list[Token]:
    """Bring every row to the form `value WHEN condition` or `value OTHERWISE`."""
    tokens = _conditions_last(tokens)
    braced = at(tokens, 0).text in ("{", r"\{") and after(tokens, 0) == len(tokens)
    content = tokens[1:-1] if braced else tokens
    kinds = [content[index].type for index in outermost(content)]
    if "IF" in kinds and "ELSE" not in kinds[:-1]:
        begin, end = Token("BEGIN", "if", tokens[0].position), Token("END", "", tokens[-1].position)
        return [begin, *_rows(_environments(content), blackboard=True), end]
    # The comma of "u if condition, else v" is only punctuation.
    idle = {index for index in outermost(tokens) if tokens[index].text in (",", ";")}
    idle = {index for index in idle if at(tokens, index + 1).type == "ELSE"}
    return _environments([token for index, token in enumerate(tokens) if index not in idle])


def lists_conditions_first(tokens: Sequence[Token]) -> bool:
    """Whether these are rows such as `x < 1: 1 - x, 0`, which is how Desmos writes cases."""
    condition, *value = split_at(tokens, "COLON")
    kinds = {condition[index].type for index in outermost(condition)}
    return bool(value and kinds & {"COMPARE", "IN"}) and not kinds & {"IF", "COMMA"}


def _conditions_last(tokens: list[Token]) -> list[Token]:
    """Turn each such list, in braces or as the whole formula, into a cases environment."""
    read = list(tokens)
    # Backwards, since a rewrite moves only what follows it.
    for index, token in reversed(list(enumerate(tokens))):
        if token.text in ("{", r"\{") and lists_conditions_first(content := inside(read, index)):
            read[index + 1 : index + 1 + len(content)] = _as_environment(content)
    return _as_environment(read) if lists_conditions_first(read) else read


def _as_environment(tokens: Sequence[Token]) -> list[Token]:
    rows = [row for part in split_at(tokens, "SEMICOLON") for row in split_at(part, "COMMA") if row]
    for index in outermost(tokens):
        ends_a_term = at(tokens, index - 2).type in ("PLUS", "MINUS", "TIMES", "SLASH")
        if is_decimal_comma(tokens, index) and ends_a_term and tokens[index - 1].text == "0":
            raise decimal_comma(tokens, index)
    read = []
    for row in rows:
        *conditions, value = split_at(row, "COLON")
        if len(conditions) > 1 or not all([*conditions, value]) or (not conditions and row is not rows[-1]):
            raise row[0].refusal(
                "Write each case as condition: value, with at most one last value for the rest, "
                "as in {a < 1: 1 - a, 0}. Decimals take a point."
            )
        place = row[0].position
        test = [Token("IF", "if", place), *conditions[0]] if conditions else []
        if not conditions or [token.type for token in conditions[0]] in (["ELSE"], ["OTHERWISE"]):
            test = [Token("OTHERWISE", "otherwise", place)]
        read += [*value, *test, Token("ROW", "\\\\", place)]
    return [Token("BEGIN", "if", tokens[0].position), *read, Token("END", "", tokens[-1].position)]


def _environments(tokens: Sequence[Token]) -> list[Token]:
    read: list[Token] = []
    index = 0
    while index < len(tokens):
        read.append(tokens[index])
        if tokens[index].type == "BEGIN":
            read += _rows(_environments(inside(tokens, index)), blackboard=False)
            index = after(tokens, index) - 1
        else:
            index += 1
    return read


def _rows(tokens: Sequence[Token], blackboard: bool) -> list[Token]:
    rows: list[Token] = []
    fillers: list[Token] = []
    in_condition = False
    for index in outermost(tokens):
        token = tokens[index]
        if token.text in _FILLERS or token.type == "ROW":
            fillers.append(token)
            continue
        marks = {filler.text for filler in fillers}
        new_line = token.gap == "\n" and token.type in (*OPERAND_STARTS, "MINUS")
        if token.type in ("OTHERWISE", "ELSE"):
            token.type, in_condition = "OTHERWISE", True
        elif not rows or token.type in ("AND", "OR"):
            pass
        elif "\\\\" in marks or (blackboard and in_condition and (marks & {",", ";"} or new_line)):
            rows.append(replace(token, type="ROW", text="\\\\"))
            in_condition = False
        elif fillers and rows[-1].type in (*OPERAND_ENDS, "OTHERWISE"):
            rows.append(replace(fillers[0], type="AND" if in_condition else "WHEN"))
            in_condition = True
        fillers = []
        rows += tokens[index : after(tokens, index)]
    return rows


def chain(rows: Sequence[tuple[Node, Node]], otherwise: Node | None) -> Node:
    """Nested `where` for rows of (value, condition). The first row that applies wins."""
    if otherwise is None and _cover_everything([condition for _, condition in rows]):
        *rows, (otherwise, _) = rows
    node = UNDEFINED if otherwise is None else otherwise
    for value, condition in reversed(rows):
        node = call("where", condition, value, node)
    return node


def _cover_everything(conditions: list[Node]) -> bool:
    """Whether a condition holds for each label, however each pair of compared quantities is ordered."""
    pairs: list[tuple[Node, ...]] = []
    for condition in conditions:
        check_size(condition)
        for node in walk(condition):
            if not isinstance(node, Call) or node.op not in COMPARISONS or _tests_label(node):
                continue
            if node.args not in pairs and node.args[::-1] not in pairs:
                pairs.append(node.args)
            if len(pairs) > _MOST_COMPARISONS_TRIED:
                return False
    for label, *orders in product((-1, 1), *[(-1, 0, 1)] * len(pairs)):
        if not any(_holds(condition, label, pairs, orders) for condition in conditions):
            return False
    return True


def _tests_label(comparison: Call) -> bool:
    return comparison.args[0] == LABEL and isinstance(comparison.args[1], Number)


def _holds(node: Node, label: int, pairs: list[tuple[Node, ...]], orders: list[int]) -> bool:
    assert isinstance(node, Call)
    if node.op not in COMPARISONS:
        truths = [_holds(arg, label, pairs, orders) for arg in node.args]
        return not truths[0] if node.op == "not" else any(truths) if node.op == "or" else all(truths)
    compare, right = getattr(operator, node.op), node.args[1]
    if isinstance(right, Number) and _tests_label(node):
        return bool(compare(label, right.value))
    if node.args in pairs:
        return bool(compare(orders[pairs.index(node.args)], 0))
    return bool(compare(0, orders[pairs.index(node.args[::-1])]))
