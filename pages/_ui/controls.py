"""The controls of a page. Each shows a part of the state, and sends the action `name` when it is used.

Streamlit's own widgets report their values, not what was done, so two quick changes can undo each other. These keep
to the dispatcher's order. `View.acted` says what each name does, and `View.entry` what its control shows.
"""

from collections.abc import Mapping, Sequence
from typing import Literal

from calib_core.app.navigation.sitemap import lasting_query, page_of
from calib_core.app.views.panel import View
from calib_core.app.views.state import SEPARATOR
from pages._ui.dispatcher import Width
from pages._ui.screen import Place, Screen


def text_box(
    screen: Screen[View],
    name: str,
    label: str,
    *,
    short: str | None = None,
    placeholder: str = "",
    help: str = "",
    width: Width = "stretch",
    hidden_label: bool = False,
    explained_apart: bool = False,
    value: str | None = None,
    takes_lines: bool = False,
) -> None:
    """A box for a formula or a number. A message calls it `short`, if its label is too long for that.

    With `explained_apart`, a refusal is left to `problem`.
    """
    refusal = screen.visit.refusal(name)
    screen.control(
        "text",
        name,
        label,
        width,
        value=refusal.action.value if refusal else screen.view.entry(name) if value is None else value,
        refused=bool(refusal),
        problems=[] if explained_apart else [name],
        short=short,
        placeholder=placeholder,
        help=help,
        hidden_label=hidden_label,
        takes_lines=takes_lines,
    )


def problem(screen: Screen[View], *names: str) -> None:
    """The refusal of any of these controls, across the page and with a pointer to the fault."""
    screen.control("problem", names[0], "", problems=names)


def select(
    screen: Screen[View],
    name: str,
    label: str,
    options: Mapping[str, str],
    value: str | None = None,
    width: Width = "stretch",
    look: Literal["above", "beside"] = "above",
    groups: Mapping[str, str] | None = None,
) -> None:
    """A menu of `options`, which map each value to its text. `look` places the label; `groups` gives headings."""
    shown = screen.view.entry(name) if value is None else value
    rows = [(key, text, (groups or {}).get(key, "")) for key, text in options.items()]
    screen.control("select", name, label, width, options=rows, value=shown, look=look)


def switch(
    screen: Screen[View], name: str, label: str, on: bool | None = None, help: str = "", disabled: bool = False
) -> None:
    shown = screen.view.entry(name) == "1" if on is None else on
    screen.control("switch", name, label, "content", value=shown, help=help, disabled=disabled)


def tabs(screen: Screen[View], names: Mapping[str, str]) -> None:
    """A switch among the page's sets of figures. Only the chosen set is computed."""
    screen.control("tabs", "tab", "Figures", "content", options=[*names.items()], value=screen.view.entry("tab"))


def one_of(screen: Screen[View], name: str, label: str, options: Mapping[str, str]) -> None:
    screen.control("options", name, label, "content", options=[*options.items()], value=screen.view.entry(name))


def any_of(screen: Screen[View], name: str, label: str, options: Mapping[str, str]) -> None:
    chosen = screen.view.entry(name).split(SEPARATOR)
    screen.control("options", name, label, "content", options=[*options.items()], value=chosen)


def name_list(
    screen: Screen[View], name: str, label: str, chosen: Mapping[str, str], offered: Sequence[str], placeholder: str
) -> None:
    """A list to add to and remove from. `chosen` maps each item to the text that stands for it."""
    adding = f"add to {name}"
    refusal = screen.visit.refusal(adding)
    screen.control(
        "list",
        name,
        label,
        value=list(chosen),
        shown=dict(chosen),
        options=list(offered),
        typed=refusal.action.value if refusal else "",
        refused=bool(refusal),
        problems=[adding, f"remove from {name}"],
        short="",
        placeholder=placeholder,
    )


def button(
    place: Place,
    name: str,
    label: str,
    value: str = "",
    *,
    look: Literal["plain", "primary", "quiet"] = "plain",
    disabled: bool = False,
    brings: str = "",
    width: Width = "content",
) -> None:
    """`brings` is the key of a container that a click scrolls into view, once the server has answered."""
    spec = {"value": value, "look": look, "disabled": disabled, "brings": brings, "short": ""}
    place.control("button", name, label, width, f"{name} {value}", **spec)


def menu(place: Place, name: str, label: str, options: Mapping[str, str], current: str | None = None) -> None:
    """A button that drops a list of things to do."""
    place.control("menu", name, label, "content", options=[*options.items()], value=current)


def go_to(place: Place, path: str, label: str) -> None:
    """A link to a page as it was left."""
    place.control("link", label, label, "content", to=path, query=None)


def view_link(place: Place, view: View, label: str) -> None:
    """A link to exactly this state."""
    place.control("link", label, label, "content", to=page_of(view).path, query=lasting_query(view))
