"""One-click states, each with what to look at."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Generic, TypeVar

from calib_core._util.errors import InputError
from calib_core.app.views.abstaining import Abstaining
from calib_core.app.views.comparison import Listed
from calib_core.app.views.costs import Costs
from calib_core.app.views.explorer import Explorer
from calib_core.app.views.loss_choice import LossChoice
from calib_core.app.views.mailing_choice import MAX_LOSSES, MailingChoice
from calib_core.app.views.panel import View
from calib_core.app.views.probabilities import Probabilities
from calib_core.app.views.training import Training

V_co = TypeVar("V_co", bound=View, covariant=True)
# An example belongs to no course. Reading one here would load the text decoder into every worker.
_explorer, _probabilities = partial(Explorer, named=()), partial(Probabilities, named=())
_costs, _training = partial(Costs, named=()), partial(Training, named=())


@dataclass(frozen=True)
class Example(Generic[V_co]):
    """`text` describes `view`. It holds wherever the sliders in `free` are, and is withdrawn once another moves."""

    title: str
    text: str
    view: V_co
    free: tuple[str, ...] = ("eta", "x", "round")

    def matches(self, view: View) -> bool:
        """Whether the text holds for a view."""
        return type(view) is type(self.view) and self._fixed(view) == self._fixed(self.loaded_over(view))

    def text_for(self, view: View) -> str:
        """The text, for a view that it matches."""
        return f"{self.text} That is said of the named losses, not of yours." if _typed(view) else self.text

    def loaded_over(self, before: View) -> View:
        """The example's view. Where it compares losses, those typed into `before` stay beside its own."""
        view: View = self.view
        if isinstance(view, LossChoice) and isinstance(before, LossChoice):
            view = replace(view, named=before.named)
        if isinstance(view, MailingChoice) and (typed := _typed(before)):
            return view.with_listed([*view.listed[: max(MAX_LOSSES + 1 - len(typed), 0)], *typed])
        return view

    def _fixed(self, view: View) -> dict[str, str]:
        return {key: value for key, value in view.to_query().items() if key not in self.free}


def _typed(view: View) -> list[Listed]:
    if not isinstance(view, MailingChoice):
        return []
    return [view.as_listed[loss.name] for loss in view.compared if not loss.entry]


def example_called(title: str, kind: type[View]) -> Example[View]:
    """The example of this title on the page of this kind."""
    for example in (*GALLERY, *PROBABILITIES, *ABSTAINING, *COSTS, *TRAINING):
        if example.title == title and type(example.view) is kind:
            return example
    raise InputError("There is no such example on this page.")


GALLERY = (
    Example(
        "Convex, yet useless: the perceptron",
        "The score 0 costs nothing, whatever the label. Drag η: the gap H never opens.",
        _explorer(loss="perceptron"),
        ("eta", "gamma"),
    ),
    Example(
        "A kink at 0",
        "Unless k is 1, this convex loss keeps its best score at 0 on a band of η. Drag k toward 1 to narrow it.",
        _explorer(loss="max(1 - k*a, 1 - a, 0)", params=(("k", 2.0),), eta=0.6),
        ("eta", "p.k"),
    ),
    Example(
        "Not convex, but calibrated",
        "Except at η = ½ the sigmoid's best score is ±∞, and Theorem 3 is silent. Still, its H is the hinge's V.",
        _explorer(loss="sigmoid"),
        ("eta", "p.k"),
    ),
    Example(
        "ν is not ψ",
        "A cap c between 1 and 2 bends ν, and the hull cuts off the bend. Drag c to open and close that region.",
        _explorer(loss="truncated hinge", eta=0.67),
        ("eta", "p.c"),
    ),
    Example(
        "A cubic rate",
        "H is positive, but so flat near ½ that ψ = 4ε³/27. Compare the bounds in the table.",
        _explorer(loss="1 - a + abs(a)^1.5", compare=("squared", "hinge")),
    ),
    Example(
        "Look-alike indicators",
        "These two differ only at a = 0. Where the score 0 is free, the whole gap closes.",
        _explorer(loss="1[a < 0]", compare=("1[a <= 0]",)),
    ),
    Example(
        "Two different sides",
        "A hinge for +1 and an exponential for −1 have opposite slopes at 0, so the pair is calibrated. "
        "H is lopsided, and ν takes its lower side.",
        _explorer(loss="max(0, 1 - t)", neg="exp(t)"),
    ),
    Example(
        "Class weights 2 : 1",
        "Doubling one side moves the point at which the best score changes sign. Set γ to 1/3 and it is calibrated.",
        _explorer(loss="2*max(0, 1 - t)", neg="max(0, 1 + t)", eta=0.4),
        ("eta", "gamma"),
    ),
    Example(
        "Flipped labels move the threshold",
        "Unless ρ₊ = ρ₋, the best score changes sign at (½ − ρ₋)/(1 − ρ₊ − ρ₋), not at ½. Drag the two together.",
        _explorer(loss="logistic", flips="unequal"),
        ("eta", "flip_pos", "flip_neg"),
    ),
    Example(
        "A loss with no floor, on bounded scores",
        "1 − a falls for ever, but with scores of size at most B it is calibrated, and ψ = Bε. Drag B.",
        _explorer(loss="1 - a", bounded=True, bound=2.0),
        ("eta", "bound"),
    ),
)

PROBABILITIES = (
    Example(
        "The hinge knows only the label",
        "Its best score is −1 below η = ½ and +1 above, so the reliability curve is a step, and nothing can undo that.",
        _probabilities(loss="hinge"),
    ),
    Example(
        "Not convex, yet proper: the Brier score",
        "Its best output is η itself, as with cross-entropy. Pasted with labels 0 and 1, it is read as it is written.",
        _probabilities(loss="(y - p)^2"),
    ),
    Example(
        "Label smoothing pulls toward ½",
        "The model reports (1 − s)η + s/2. Drag s: the line turns about the centre.",
        _probabilities(loss="label smoothing", params=(("s", 0.3),)),
        ("eta", "p.s"),
    ),
    Example(
        "A class weight shifts every output",
        "With a weight w on the positives, the model reports wη/(wη + 1 − η).",
        _probabilities(loss="-w*y*log(p) - (1 - y)*log(1 - p)", params=(("w", 3.0),), eta=0.4),
    ),
)

ABSTAINING = (
    Example(
        "The hinge cannot abstain",
        "Its best score jumps from −1 to 1 at η = ½, whatever the cost. Drag δ: no band holds just the doubtful cases.",
        Abstaining(loss="hinge", named=()),
        ("eta", "cost", "band"),
    ),
    Example(
        "The double hinge: the flaw is the feature",
        "Its kink holds the best score at 0 for η from d to 1 − d. That spoils it for classifying, but here any δ "
        "between 0 and 1 works.",
        Abstaining(loss="double hinge", named=()),
        ("eta", "cost", "band"),
    ),
)

COSTS = (
    Example(
        "Guaranteed ε³, true ε²",
        "On log-log axes an order is a slope. Guarantee (A) has slope 3, but the bound itself has slope 2.",
        _costs(tab="guarantees", log=True),
    ),
    Example(
        "Unbounded variance is steeper",
        "Here σ(x) = σ/|h − γ| blows up at the boundary. The smooth losses' slope really is 3; the hinge keeps 1.",
        _costs(spread="boundary", log=True),
    ),
    Example(
        "The worst noise",
        "Two values, γ ± √(σ² + ε²), do the most harm that a variance allows. The bound lands on the envelope.",
        _costs(tab="guarantees", noise="worst_case", loss="exponential"),
        ("sigma",),
    ),
    Example(
        "Most people give nothing",
        "Rare, large gifts make the noise far larger than the stakes. Only the hinge keeps a strong bound.",
        _costs(noise="donation", sigma=6.0),
    ),
    Example(
        "Samples are too rough",
        "Near ε = 0, thousands of draws still miss H by a wide factor. That is why the curves use exact expectations.",
        _costs(tab="guarantees", log=True, layers=("simulated",), n=2000),
    ),
)

TRAINING = (
    Example(
        "Ignoring costs misses the big givers",
        "With skewed gifts, most people near the boundary give less than γ, yet mailing them pays on average.",
        _training(noise="donation", sigma=3.2, n=4000),
    ),
    Example(
        "A curved boundary",
        "No line fits, so the linear model's surrogate regret stalls. Play the rounds: boosting's keeps falling.",
        _training(tab="boosting", boundary="curved", noise="gaussian", sigma=1.0, n=3000),
    ),
    Example(
        "More data, more noise",
        "Each regret falls as n grows. A bound can level off even here, since the best score is not linear.",
        _training(tab="curves", noise="gaussian", sigma=1.0),
    ),
)
