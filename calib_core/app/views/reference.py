"""What the reference page says, as Markdown. The catalogue's part comes from the catalogue itself."""

from dataclasses import dataclass

from calib_core.app.runtime.pools import PICTURES
from calib_core.app.views.explorer import Explorer
from calib_core.losses.catalog import IN_GROUPS, Entry
from calib_core.losses.loss import Loss
from calib_core.theory.calibration import calibrate
from calib_core.theory.closed_forms import closed_forms
from calib_core.theory.convexity import convexity

SECTIONS = {
    "notation": "Notation",
    "catalogue": "The catalogue",
    "aims": "Which loss for which aim",
    "conventions": "Conventions and pitfalls",
    "credits": "Credits",
}

NOTATION = r"""
### One loss

| Symbol | Meaning | In Python |
|---|---|---|
| $y$, $t$, $a$ | The label $\pm 1$, the score, and the margin $a = yt$ | `y`, `t`, `a` |
| $L(y, t)$, $\varphi(a)$ | A loss, and one that depends on the margin alone | `Loss` |
| $\eta$ | $P(Y = +1 \mid X = x)$ | `eta` |
| $\gamma$ | The best rule predicts $+1$ where $\eta > \gamma$; it is $\tfrac12$ for equal costs | `threshold` |
| $C(\eta, t)$ | Conditional risk, $\eta L(+1, t) + (1 - \eta) L(-1, t)$ | `conditional_risk` |
| $C^*(\eta)$ | Its infimum over all scores | `optimal_risk` |
| $t^*(\eta)$ | The best score, perhaps $\pm\infty$ | `minimizer` |
| $C^-(\eta)$ | The infimum over scores with $t(\eta - \gamma) \le 0$ | `wrong_sign_risk` |
| $H(\eta)$ | The gap $C^- - C^*$ | `gap` |
| $\varepsilon$ | What a wrong prediction loses, $2\lvert\eta - \gamma\rvert$ | `eps` |
| $\nu(\varepsilon)$ | The smaller gap at $\eta = \gamma \pm \varepsilon/2$ | `nu` |
| $\psi(\varepsilon)$ | The convex hull $\nu^{**}$ | `psi` |
| regret | Risk, less the least risk of any function | `regrets` |

### Probabilities

| Symbol | Meaning | In Python |
|---|---|---|
| $p$ | A model's output as a probability, $\sigma(t) = 1/(1 + e^{-t})$ | `reported` |
| $t^*(\eta)$, $\eta(t)$ | The link, and its inverse | `score`, `probability` |
| $w(\eta)$ | The weight function, minus the second derivative of $C^*$ | `weight` |
| $\rho_+$, $\rho_-$ | The chances that a true $+1$, and a true $-1$, is flipped | `with_label_noise` |
| $B$ | The largest size that a score may have | `bounded` |

### Costs that depend on the example

| Symbol | Meaning | In Python |
|---|---|---|
| $Z$, $\gamma$ | The outcome and the cost of acting. The label is the sign of $Z - \gamma$, and a mistake costs its size. | `z`, `gamma` |
| $h(x)$, $\sigma$ | The mean and the standard deviation of $Z$ at $x$ | `h`, `sigma` |
| $\eta_1$, $\eta_{-1}$ | The means of $(Z - \gamma)_+$ and of $(\gamma - Z)_+$ at $x$ | `eta_pos`, `eta_neg` |
| $m$ | Their sum, the mean of $\lvert Z - \gamma\rvert$ | |
| $H_\varphi(x)$ | The gap at $x$, which equals $m\,H(\eta_1/m)$ | `gap` |
| $\psi_\varphi(\varepsilon)$ | The least gap among the $x$ with $\lvert h(x) - \gamma\rvert \ge \varepsilon$ | `nu` |
| $\psi_\varphi^{**}(\varepsilon)$ | Its convex hull, which bounds the regret | `psi` |

### Three classes

| Symbol | Meaning | In Python |
|---|---|---|
| $p$, $v$ | The three classes' chances, and their scores. The top score is the prediction. | `p`, `minimizer` |
| $C_k(p)$ | The least risk among scores that have class $k$ on top | `class_risks` |
| $H(p)$ | The least $C_k - C^*$ among the classes that are not the most likely | `gap` |

### Abstaining and ranking

| Symbol | Meaning | In Python |
|---|---|---|
| $d$, $\delta$ | The cost of abstaining, where a mistake costs 1; and the band: scores from $-\delta$ to $\delta$ abstain | `cost`, `band` |
| $C_k(\eta)$ | The least risk among the scores of action $k$: predict $-1$, abstain, or predict $+1$ | `action_risks` |
| $\eta_i$, $m_i$, $\pi$ | An item's chance of being positive, its mass, and the share of positives | `eta`, `mass`, `prior` |
| AUC | The chance that a random positive scores above a random negative, with a tie counted half | `regrets` |
"""  # noqa: E501

ABOUT_THE_CATALOGUE = r"""
Each loss is followed by its known closed forms. They hold at $\gamma = \tfrac12$, for $0 < \eta < 1$ and
$\eta \ne \tfrac12$. Where $\psi$ is given without $\nu$, the two are equal.
"""

CONVENTIONS = r"""
- **A score of 0 predicts −1.** Counting it as wrong for both labels, as some texts do, would break the hinge's bound.
  The infimum $C^-$ does include $t = 0$, on both sides of the threshold.
- **The letter H has two uses.** Here it is the gap. Some texts use it for our $C^*$.
- **Logarithms are natural.** The logistic loss in bits is a separate entry, whose $\psi$ is larger by a factor
  $1/\ln 2$.
- **Scale matters, a shift does not.** Doubling a loss doubles $H$, $\nu$ and $\psi$, and the surrogate regret with
  them, so a higher $\psi$ alone does not make a better loss. Adding a constant changes none of them.
- **The bound is $\psi$, not $\nu$.** Errors spread over two points can cost less than $\nu$. The truncated hinge shows
  the difference.
- **Convex does not imply calibrated, nor the reverse.** A convex margin loss with a kink at 0 fails, as the
  perceptron's does. The sigmoid and the ramp are calibrated without being convex.
- **A plot cannot settle calibration.** $H$ may vanish on a band too thin to see, or be positive but tiny. So each
  verdict says whether it is proved, checked numerically or undecided.
- **The value at a jump counts.** The 0/1 loss here is $1[a \le 0]$, with $\psi(\varepsilon) = \varepsilon$. Under
  $1[a < 0]$ the score 0 is free, and $\psi$ is 0.
- **Calibration belongs to a threshold.** A margin loss that is calibrated at $\tfrac12$ must be weighted by cost for
  any other $\gamma$. It is also a different matter from calibrated *probabilities*: the hinge estimates none.
- **Regret is measured against all functions.** Among linear scores alone, minimising a calibrated loss can give a poor
  classifier.
- **$\eta_1$ and $\eta_{-1}$ are costs.** They are in the units of $Z$, and need not add up to 1.
- **A guarantee need not be the true rate.** For the squared, exponential and logistic losses, guarantee (A) has order
  $\varepsilon^3$, while under bounded variance the bound itself is no worse than order $\varepsilon^2$.
"""

CREDITS = """
| Topic | Source |
|---|---|
| The gap, ψ, calibration and Theorems 1 to 3 | Zhang (2004); Bartlett, Jordan and McAuliffe (2006) |
| Unequal costs and uneven margins | Scott (2012) |
| Costs that depend on the example, and guarantees (A) and (B) | Scott (2011) |
| Learning with such costs, and their support vector machine | Zadrozny et al. (2003); Brefeld et al. (2003) |
| Proper losses, links and weights | Savage (1971); Buja, Stuetzle and Shen (2005); Reid and Williamson (2010) |
| What the focal loss reports | Charoenphakdee et al. (2021) |
| Flipped labels | Natarajan et al. (2013); van Rooyen, Menon and Williamson (2015) |
| Bounded scores | Awasthi, Mao, Mohri and Zhong (2022) |
| Abstaining | Chow (1970); Bartlett and Wegkamp (2008); Yuan and Wegkamp (2010) |
| Ranking | Clémençon, Lugosi and Vayatis (2008); Agarwal (2014); Gao and Zhou (2015) |
| The low-noise condition | Polonik; Tsybakov |
| Further reading | Steinwart (2007); Reid and Williamson (2011); for many classes, Tewari and Bartlett (2007) |

The variance envelope and the explicit constants in the guarantees were derived for Calib, and are not claims of these
authors.
"""


@dataclass(frozen=True)
class Card:
    """One catalogue loss. `formulas` has the loss, then its closed forms."""

    group: str
    name: str
    use: str
    traits: str
    formulas: tuple[str, ...]
    view: Explorer

    @property
    def markdown(self) -> str:
        # Unlike displayed mathematics, these can break into lines on a phone.
        formulas = "\n".join(rf"- $\displaystyle {formula}$" for formula in self.formulas)
        return f"#### {self.name}\n{self.use}  \n*{self.traits}*\n\n{formulas}"


@PICTURES.runs(remember=1)
def catalogue() -> tuple[Card, ...]:
    return tuple(map(_card, IN_GROUPS))


def _card(entry: Entry) -> Card:
    loss = Loss.parse(entry.name)
    traits = [
        "not convex" if convexity(loss) == "no" else "convex",
        {True: "calibrated", False: "not calibrated", None: "undecided"}[calibrate(loss).verdict.calibrated],
        *(f"{name}: {known.meaning}, {known.default:g} by default" for name, known in entry.parameters.items()),
    ]
    formulas = tuple(filter(None, (loss.latex, *(form.latex for form in closed_forms(loss)))))
    return Card(entry.group, entry.name, entry.about, " · ".join(traits), formulas, Explorer(loss=entry.name, named=()))
