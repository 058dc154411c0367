"""The exception that bad input raises, and the kind of it that has a remedy of its own."""


class InputError(ValueError):
    """Bad input. The message names the cause and is fit to show to a student.

    Parameters
    ----------
    message : str
    text, position : optional
        Kept as the attributes of these names.

    Attributes
    ----------
    text : str or None
        For a fault in a formula, what was typed.
    position : int or None
        The index of the fault in `text`.

    Examples
    --------
    >>> import calib_core as cc
    >>> error = cc.InputError("An operand is missing.", text="1 + * a", position=4)
    >>> error.pointer.splitlines()
    ['1 + * a', '    ^']
    >>> isinstance(error, ValueError)
    True
    """

    def __init__(self, message: str, text: str | None = None, position: int | None = None) -> None:
        super().__init__(message)
        self.text = text
        self.position = position

    def __reduce__(self) -> tuple[object, ...]:
        """Not through the constructor, which takes other arguments in a subclass."""
        return type(self).__new__, (type(self), *self.args), vars(self)

    @property
    def pointer(self) -> str | None:
        """The typed line around the fault, with a caret under it. None without a text and a position."""
        if self.text is None or self.position is None:
            return None
        before = self.text[: self.position].rpartition("\n")[2][-40:]
        after = self.text[self.position :].partition("\n")[0][:40]
        return f"{before}{after}\n{' ' * len(before)}^".replace("\t", " ")


class UnboundedError(InputError):
    """The loss falls without limit as the score grows, so it is a loss only for bounded scores."""

    REMEDY = "Cut it off, as in max(0, …), or bound the scores."
