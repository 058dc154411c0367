"""One colour per loss and per quantity. Each is legible on light and dark, and backed by a line style."""

import re
from itertools import cycle, islice
from typing import Any, NamedTuple

# The player replaces this colour with the page's text colour.
INK = "#1f2430"
MUTED = "#8a8f9c"
GRID = "rgba(128,128,140,0.16)"
AXIS = "rgba(128,128,140,0.6)"


class Style(NamedTuple):
    colour: str
    dash: str = "solid"
    width: float = 2.5

    def tint(self, opacity: float = 0.16) -> str:
        red, green, blue = (int(self.colour[at : at + 2], 16) for at in (1, 3, 5))
        return f"rgba({red},{green},{blue},{opacity})"

    def thin(self, dash: str | None = None) -> "Style":
        return Style(self.colour, dash or self.dash, 1.3)


RISK = Style(INK, width=3)
POSITIVE = Style("#3a9fdc", "dot", 2)
NEGATIVE = Style("#dd9400", "dash", 2)
BEST = Style("#12998a")
WRONG = Style("#e0533d")
GAP = Style("#8560e0", width=3)
NU = Style("#8560e0", "dot", 2.5)
PSI = Style(INK, width=3)
GUIDE = Style(MUTED, "dot", 1.2)
FRONTIER = Style(MUTED, "dash", 2)
STEP = Style(MUTED, width=2)

_LOSSES = {
    "hinge": Style("#1479c4"),
    "squared": Style("#009e73", "dash"),
    "exponential": Style("#d55e00", "dashdot"),
    "logistic": Style("#cc6fa8", "dot"),
}
_FORMS = re.compile(r"^(?:(?:cost-weighted|uneven-margin|bounded|noisy-label|shifted) )+")
_SPARE = (
    Style(INK),
    Style("#a88a00", "longdash"),
    Style("#8560e0", "longdashdot"),
    Style("#27a5b8", "dash"),
    Style(INK, "dashdot"),
    Style(MUTED, "longdash"),
)


def loss_styles(names: list[str]) -> list[Style]:
    """The four classic losses keep their colours everywhere. Others, and second forms, take spare ones in order."""
    names = [_FORMS.sub("", name) for name in names]
    # The solid spare style is for a loss that comes first; later it would hide the curves under it.
    classics, spare = dict(_LOSSES), islice(cycle(_SPARE), int(names[0] in _LOSSES), None)
    return [classics.pop(name) if name in classics else next(spare) for name in names]


# Every figure carries this: importing Streamlit swaps Plotly's default template for placeholder colours.
_AXIS = {
    "gridcolor": GRID,
    "zerolinecolor": AXIS,
    "linecolor": AXIS,
    "showline": True,
    "exponentformat": "power",
}
TEMPLATE: dict[str, Any] = {
    "layout": {
        "font": {"color": INK, "family": '"Source Sans", "Source Sans Pro", Helvetica, Arial, sans-serif'},
        "paper_bgcolor": "rgba(0,0,0,0)",
        "plot_bgcolor": "rgba(0,0,0,0)",
        "showlegend": False,
        "hovermode": "closest",
        "xaxis": _AXIS,
        # The other margins are fixed, or they would shift by a pixel once the font has loaded.
        "yaxis": _AXIS | {"automargin": "left"},
    }
}
