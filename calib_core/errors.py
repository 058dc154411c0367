"""The one exception that bad input raises."""


class InputError(ValueError):
    """Bad input. The message names the cause and is fit to show to a student.

    For a formula, `text` is what was typed and `position` the index of the fault in it.
    """

    def __init__(self, message: str, text: str | None = None, position: int | None = None) -> None:
        super().__init__(message)
        self.text = text
        self.position = position

    @property
    def pointer(self) -> str | None:
        """The typed line around the fault, with a caret under it."""
        if self.text is None or self.position is None:
            return None
        before = self.text[: self.position].rpartition("\n")[2][-40:]
        after = self.text[self.position :].partition("\n")[0][:40]
        return f"{before}{after}\n{' ' * len(before)}^".replace("\t", " ")
