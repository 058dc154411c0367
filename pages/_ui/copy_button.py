"""A button that puts a text on the clipboard."""

from pathlib import Path

from pages._host import host

_BUTTON = host.component("calib_copy_button", (Path(__file__).parent / "copy_button.js").read_text("utf-8"))


def copy_button(label: str, text: str | None = None, is_main: bool = True) -> None:
    """With no `text`, it copies the address bar, which holds the whole state."""
    _BUTTON(data=[label, text, is_main])
