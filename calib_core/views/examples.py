"""One-click states, each with what to look at."""

from dataclasses import dataclass
from typing import Generic, TypeVar

from calib_core.threads import cached_property
from calib_core.views.costs import Costs
from calib_core.views.explorer import Explorer
from calib_core.views.panel import Panel, View
from calib_core.views.training import Training

V_co = TypeVar("V_co", bound=View, covariant=True)


@dataclass(frozen=True)
class Example(Generic[V_co]):
    title: str
    text: str
    view: V_co

    def matches(self, view: View) -> bool:
        """Whether a view is this example, wherever its sliders are."""
        return Panel(view).base == self._base

    @cached_property
    def _base(self) -> str:
        return Panel(self.view).base


GALLERY = (
    Example(
        "Convex, yet useless: the perceptron",
        "The score 0 costs nothing, whatever the label. Drag η: the gap H never opens.",
        Explorer(loss="perceptron"),
    ),
    Example(
        "A kink at 0",
        "This convex loss keeps its best score at 0 on a band of η. Drag k toward 1: it narrows, but closes only at 1.",
        Explorer(loss="max(1 - k*a, 1 - a, 0)", params=(("k", 2.0),), eta=0.6),
    ),
    Example(
        "Not convex, but calibrated",
        "The sigmoid's best score is at ±∞, and Theorem 3 is silent. Still, its H is the same V as the hinge's.",
        Explorer(loss="sigmoid"),
    ),
    Example(
        "ν is not ψ",
        "Capping the hinge bends ν, and the hull cuts off the bend. Drag c from 1 to 2 to open and close that region.",
        Explorer(loss="truncated hinge", eta=0.67),
    ),
    Example(
        "A cubic rate",
        "H is positive, but so flat near ½ that ψ = 4ε³/27. Compare the bounds in the table.",
        Explorer(loss="1 - a + abs(a)^1.5", compare=("squared", "hinge")),
    ),
    Example(
        "Look-alike indicators",
        "These two differ only at a = 0. Where the score 0 is free, the whole gap closes.",
        Explorer(loss="1[a < 0]", compare=("1[a <= 0]",)),
    ),
    Example(
        "Two different sides",
        "A hinge for +1 and an exponential for −1 have opposite slopes at 0, so the pair is calibrated. "
        "H is lopsided, and ν takes its lower side.",
        Explorer(loss="max(0, 1 - t)", neg="exp(t)"),
    ),
    Example(
        "Class weights 2 : 1",
        "Doubling one side moves the point at which the best score changes sign. Set γ to 1/3 and it is calibrated.",
        Explorer(loss="2*max(0, 1 - t)", neg="max(0, 1 + t)", eta=0.4),
    ),
)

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
        Costs(noise="donation", sigma=6.0),
    ),
    Example(
        "Samples are too rough",
        "Near ε = 0, thousands of draws still miss H by a wide factor. That is why the curves use exact expectations.",
        Costs(tab="guarantees", log=True, layers=("simulated",), n=2000),
    ),
)

TRAINING = (
    Example(
        "Ignoring costs misses the big givers",
        "With skewed gifts, most people near the boundary give less than γ, yet mailing them pays on average.",
        Training(noise="donation", sigma=3.2, n=4000),
    ),
    Example(
        "A curved boundary",
        "No line fits, so the linear model's surrogate regret stalls. Play the rounds: boosting's keeps falling.",
        Training(tab="boosting", boundary="curved", noise="gaussian", sigma=1.0, n=3000),
    ),
    Example(
        "More data, more noise",
        "Each regret falls as n grows. A bound can level off even here, since the best score is not linear.",
        Training(tab="curves", noise="gaussian", sigma=1.0),
    ),
)
