"""A page's one-click examples."""

from collections.abc import Sequence

from calib_core.app.views.examples import Example
from calib_core.app.views.panel import View
from pages._ui.controls import menu
from pages._ui.messages import note
from pages._ui.screen import Screen


def example_menu(screen: Screen[View], examples: Sequence[Example[View]], label: str = "Examples") -> None:
    menu(screen, "example", label, {example.title: example.title for example in examples})


def example_hint(screen: Screen[View], examples: Sequence[Example[View]]) -> None:
    """What to look at, for as long as the page shows an example."""
    for example in examples:
        if example.matches(screen.view):
            note(example.text_for(screen.view), "hint")
