"""Typed text to a tree. The text is only ever read, never executed."""

from collections.abc import Collection

from calib_core._util.errors import InputError
from calib_core.formula.code.read import read_code
from calib_core.formula.interpretation import is_in_a_score
from calib_core.formula.reading.draft import Draft
from calib_core.formula.reading.review import FOR_ZERO_AND_ONE
from calib_core.formula.tree import Node, Number, Parameter, substitute


def parse_formula(text: str, parameters: Collection[str] = ()) -> Node:
    """The tree of a loss in the margin a, or in the label y and the score t.

    Raises `InputError`, with the position of the fault in `text`. Whether the formula is defined everywhere and bounded
    below is left to `Loss.parse`, and so are the catalogue's names.

    Parameters
    ----------
    text : str
        Plain text, Python or LaTeX. It is never executed.
    parameters : collection of str, optional
        The names that have been given values: they are not variables, and are not split into letters.

    Returns
    -------
    Node

    Examples
    --------
    >>> from calib_core.formula.parse import parse_formula
    >>> parse_formula("exp(z)")
    Call(op='exp', args=(Variable(name='a'),))
    """
    return _tree(text, parameters, one_side=False)


def parse_side(text: str, parameters: Collection[str] = ()) -> Node:
    """The tree of L(+1, t) or L(−1, t). Its variable, whatever it is called, becomes the score t.

    Parameters
    ----------
    text : str
        A formula in one variable. A fault raises `InputError`, with its position.
    parameters : collection of str, optional
        As for `parse_formula`.

    Returns
    -------
    Node

    Examples
    --------
    >>> from calib_core.formula.parse import parse_side
    >>> parse_side("exp(z)")
    Call(op='exp', args=(Variable(name='t'),))
    """
    return _tree(text, parameters, one_side=True)


def _tree(text: str, parameters: Collection[str], one_side: bool) -> Node:
    if not (code := read_code(text, parameters, one_side)):
        return Draft(text, parameters, one_side).read().tree
    if not is_in_a_score(code):
        raise InputError(f"{FOR_ZERO_AND_ONE} Loss.parse reads such labels, and probabilities.", text, 0)
    # A tree alone has no place for a default.
    defaults = {Parameter(name): Number(value) for name, value in code.starts.items() if name not in parameters}
    return substitute(code.tree, lambda leaf: defaults.get(leaf, leaf) if isinstance(leaf, Parameter) else leaf)
