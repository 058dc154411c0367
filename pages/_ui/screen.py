"""What one run draws a page from."""

from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from calib_core.app.navigation.visit import Visit
from calib_core.app.views.panel import View
from pages._ui.dispatcher import Standing, Width, part
from pages._ui.messages import note

V_co = TypeVar("V_co", bound=View, covariant=True)


@dataclass(frozen=True)
class Place:
    """The visit, after the first `serial` actions. Pages only read it; their controls send actions."""

    serial: int
    visit: Visit

    def control(
        self, kind: str, name: str, label: str, width: Width = "stretch", key: str | None = None, **spec: Any
    ) -> None:
        """Draw a control whose action is called `name`. `key` tells apart several with the same name."""
        common = {"kind": kind, "page": self.visit.page, "serial": self.serial, "key": f"{kind} {key or name}"}
        part(
            f"{self.visit.page} {common['key']}".replace("__", "_"),
            common | {"name": name, "label": label} | spec,
            width,
        )


@dataclass(frozen=True)
class Screen(Place, Generic[V_co]):
    """A place with its page's state. `notes` say what was wrong with its link."""

    view: V_co
    notes: list[str]

    @staticmethod
    def of(standing: Standing) -> "Screen[Any]":
        return Screen(standing.serial, standing.visit, *standing.visit.view(standing.visit.page))

    def show_notes(self) -> None:
        for text in [*self.notes[:4], *self.visit.notes]:
            note(text)
