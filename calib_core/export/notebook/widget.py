"""A page's live panel as a notebook widget. The kernel takes the place of the app's server."""

from collections.abc import Callable, Mapping
from functools import cache
from importlib.resources import files
from typing import Any

import anywidget
import numpy as np
import orjson
import traitlets

from calib_core._util.arrays import number
from calib_core._util.errors import InputError
from calib_core.app.views.loss_choice import LossChoice
from calib_core.app.views.panel import Panel, View
from calib_core.app.views.state import SEPARATOR, write_number
from calib_core.export.drawing import Drawing
from calib_core.export.paper import MEDIA_TYPES, figure_file
from calib_core.figures import assets
from calib_core.figures.scene import moving_groups
from calib_core.losses.loss import Loss


@cache
def _script() -> str:
    """Plotly is kept out of the page's globals, where it would replace the notebook's own, fuller copy."""
    plotly = assets.plotly_core(assets.plotly_script()).decode()
    return "\n".join(
        [
            "const Plotly = ((module, define, theirs) => {",
            f"const exports = module.exports;\n{plotly}\n;window.Plotly = theirs;\nreturn module.exports;",
            "})({ exports: {} }, undefined, window.Plotly);",
            assets.player_script(),
            (files(__package__) / "widget.js").read_text("utf-8"),
        ]
    )


class LivePanel(anywidget.AnyWidget):
    """What `explore` returns. Show it as the last line of a cell.

    Attributes
    ----------
    values : dict of str to float
        Where each slider stands, by its URL key. It is a trait, so it can be observed.

    Examples
    --------
    >>> import calib_core as cc
    >>> panel = cc.explore("focal")
    >>> panel.update(eta=0.9, p=1)
    >>> panel.values["eta"], dict(panel.loss.params), panel.link
    (0.9, {'p': 1.0}, '/?loss=focal&p.p=1&eta=0.9')
    """

    _css = assets.player_file("player.css") + (files(__package__) / "widget.css").read_text("utf-8")
    values = traitlets.Dict(read_only=True)
    # The picture, the last action that it answers, and any refusal. They are one trait so that they arrive together.
    _shown = traitlets.Dict().tag(sync=True)

    def __init__(self, view: View, address_of: Callable[[View], str]) -> None:
        self._esm, self._address_of, self._serial = _script(), address_of, 0
        super().__init__()
        self._show(view)
        self.on_msg(self._received)

    @property
    def state(self) -> dict[str, Any]:
        """Everything that the panel shows a picture of, by URL key: the loss, the sliders and the other settings."""
        return self._view.by_key() | self.values

    @property
    def loss(self) -> Loss:
        """The chosen loss with its parameters' present values, before any weighting or change of setting."""
        loss: Loss = getattr(self._view, "inner", self._view).chosen  # type: ignore[union-attr]
        return loss

    @property
    def link(self) -> str:
        """This state as the end of an address in the app. `calib figure` takes it too."""
        if isinstance(self._view, LossChoice) and self._view.chosen.tree is None:
            raise InputError("A loss that is a Python function has no link. Give it as a formula instead.")
        return self._address_of(self._view)

    def update(self, **settings: Any) -> None:
        """Change the state, by URL keys or by the names of the loss's parameters. Bad input changes nothing.

        Examples
        --------
        >>> import calib_core as cc
        >>> cc.explore("hinge").update(gamma=0.3, weighted=True, compare=["squared"])
        """
        view = self._view
        for key, value in settings.items():
            is_parameter = not view.has_key(key) and f"p.{key}" in {slider.key for slider in view.sliders()}
            if not (view.has_key(key) or is_parameter):
                raise InputError(f"This page has no setting called {key[:40]}. It has: {', '.join(self.state)}.")
            name = f"p.{key}" if is_parameter else "formula" if key == "loss" else key
            try:
                view = view.acted(name, _written(value))
            except InputError as error:
                raise InputError(f"About {key}: {error}", error.text, error.position) from None
        self._show(view)

    def _show(self, view: View, refusal: Mapping[str, str] | None = None) -> None:
        view.check()
        panel = Panel(view)
        picture = panel.picture()
        self._view = view
        self._shown = {"picture": picture, "serial": self._serial, "refusals": [refusal] if refusal else []}
        self.set_trait("values", {slider.key: slider.value for slider in panel.sliders})

    def _received(self, _: object, message: Mapping[str, Any], buffers: object) -> None:
        match message:
            case {"act": name, "value": value, "label": label, "serial": serial}:
                self._serial = serial
                try:
                    self._show(self._view.acted(name, value))
                except InputError as error:
                    self._show(self._view, {"name": name, "value": value, "label": label, "message": str(error)})
            case {"frames": keys, "request": request}:
                panel = Panel(self._view)
                is_current = tuple(keys) in moving_groups(panel.sliders)
                self.send({"request": request}, [panel.frames_of(keys)] if is_current else [])
            case {"print": ending, "figure": figure, "request": request} if ending in MEDIA_TYPES:
                try:
                    self.send({"request": request}, [figure_file(Drawing.of(orjson.loads(figure)), ending)])
                except InputError as error:
                    self.send({"request": request, "error": str(error)})

    def __repr__(self) -> str:
        return f"<Calib's live panel of {self._view.subject or self.link}>"


def _written(value: Any) -> str:
    if isinstance(value, str):
        return value
    if np.iterable(value):
        return SEPARATOR.join(map(_written, value))
    return value.source if isinstance(value, Loss) else write_number(number(value, "it"))
