"""Typed text to a tree. The text is only ever read, never executed."""

from collections.abc import Collection

from calib_core.formula.reading.draft import Draft
from calib_core.formula.tree import Node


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
    return Draft(text, parameters).read().tree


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
    return Draft(text, parameters, one_side=True).read().tree
