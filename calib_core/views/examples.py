"""One-click states, each with what to look at."""

from dataclasses import dataclass
from typing import Generic, TypeVar

from calib_core.views.costs import Costs
from calib_core.views.panel import Panel, View

V_co = TypeVar("V_co", bound=View, covariant=True)


@dataclass(frozen=True)
class Example(Generic[V_co]):
    title: str
    text: str
    view: V_co

    def matches(self, view: View) -> bool:
        """Whether a view is this example, wherever its sliders are."""
        return Panel(view).base == Panel(self.view).base


COSTS = (
    Example(
        "Guaranteed ε³, true ε²",
        "On log-log axes an order is a slope. Guarantee (A) has slope 3, but the bound itself has slope 2.",
        Costs(tab="guarantees", log=True),
    ),
    Example(
        "Unbounded variance is steeper",
        "Here σ(x) = σ/|h − γ| blows up at the boundary. The smooth losses' slope really is 3; the hinge keeps 1.",
        Costs(spread="boundary", log=True),
    ),
    Example(
        "The worst noise",
        "Two values, γ ± √(σ² + ε²), do the most harm that a variance allows. The bound lands on the envelope.",
        Costs(tab="guarantees", noise="worst_case", loss="exponential"),
    ),
    Example(
        "Most people give nothing",
        "Rare, large gifts make the noise far larger than the stakes. Only the hinge keeps a strong bound.",
        Costs(noise="donation", sigma=8.0),
    ),
    Example(
        "Samples are too rough",
        "Near ε = 0, thousands of draws still miss H by a wide factor. That is why the curves use exact expectations.",
        Costs(tab="guarantees", log=True, layers=("simulated",), n=2000),
    ),
)
