"""Each accepted spelling has the values of the function that it names."""

import json
import math
from pathlib import Path

import pytest

from calib_core.formula.parse import parse_formula, parse_side
from calib_core.formula.printing import to_latex, to_text
from calib_core.formula.tree import Number, Parameter, Variable, call, walk
from tests.formula.plain_evaluator import assert_same_function, value_of

REFERENCE = Path(__file__).parents[1] / "reference"
TYPED = json.loads((REFERENCE / "typed_losses.json").read_text(encoding="utf-8"))["cases"]
PLAIN = json.loads((REFERENCE / "losses.json").read_text(encoding="utf-8"))["cases"]

# A plain formula, then other spellings of it, one a line.
SPELLINGS = {
    "max(0, 1 - a)": r"""
        max{0, 1-z}
        MAX[0,1-x]
        max(1-a,0)
        (1 - y_i f(x_i))_+
        (1-y_if(x_i))_{+}
        (1 - y_it_i)^{+}
        [1 - yh(x)]_+
        (1 - Yf(X))_+
        |1-z|_+ 1[z<1]
        |1 - yf(x)|_+
        \left| 1-z \right|_{+}
        1-z if z < 1, else 0
        (|1-a| + 1 - a)/2
        (1-z) 1{z<1}
        (1-z)I(z<=1)
        (1-a)[a<1]
        0 if a >= 1, 1-a otherwise
        {1-z if z < 1; 0 if z >= 1}
        1-z for z<1, 0 else
        hinge loss = max(0, 1 - margin)
        z -> max(0, 1-z)
        (y, t) ↦ max(0, 1-ty)
        L(y, z) = max(0, 1 - yz)
        L(x, y) = max(0, 1 - y f(x))
        L(y, f(x)) = \phi(yf(x)) = (1 - yf(x))_+
        l_hinge(r) = max(0, 1 - r)
        \ell_{0-1}^{\mathrm{hinge}}(u) \triangleq \operatorname{max}\lbrace 0, 1-u \rbrace
        \[ \mathcal{L}(y, \hat y) = \left( 1 - y \hat y \right)_{+} \]
        \(\max{(0, 1 - y^{(i)} f_\theta(x^{(i)}))}\)
        \max\big(0,\,1-y_{n}\,\hat{f}(\boldsymbol{x}_n)\big)
        {\displaystyle V(f({\vec {x}}),y)=\max(0,1-yf({\vec {x}})).}
        {\rm max}(0, 1 - y_i{\hat{y}}_i)
        \text{ReLU}(1 - y \times \text{score})
        \begin{equation} \ell(z) &= (1-z)\,\mathbb{I}\{z < 1\} \label{eq:h} \end{equation}
        (1-z)\mathbb 1_{z \leq 1}
        (1-z) \chi_{\{z<1\}}
        \left\{\begin{array}{ll} 1-z & \mbox{if $z<1$,} \\[2pt] 0 & \mbox{o.w.} \end{array}\right.
        \begin{dcases} 0 & z \in [1, \infty) \\ 1-z & z \in (-\infty, 1) \\ \end{dcases}
        {\begin{cases}1-ty&{\text{if}}~~ty\leq 1,\\0&{\text{otherwise}}\end{cases}}
        \begin{cases} 0 &: z>1 \\(1-z) &: \text{else}\end{cases}
        np.maximum(0., 1. - y_true * y_pred)
        np.mean(np.maximum(0, 1 - labels*scores), axis=0)
        np.max([0, 1 - z])
        max(0, 1 - y[i]*t[i])
        np.clip(1 - z, a_min=0, a_max=None)
        np.clip(1 - z, 0, np.inf)
        (1 - z).clip(0)
        (1 - z) * (z < 1).astype(float)
        (1 - z) * (z < 1).astype(np.int64)
        (1 - z) * (z < 1).float()
        (1 - z) * ~(z >= 1)
        (1 - z).where(z < 1, 0)
        (1 - target*output).clamp_min(0).mean()
        torch.max(torch.zeros_like(z), 1 - z)
        torch.maximum(torch.tensor(0.0, device=device), 1 - z)
        torch.nn.functional.relu(1 - y*logits, inplace=True)
        tf.reduce_mean(tf.nn.relu(1 - tf.cast(y_true, tf.float32) * y_pred))
        np.select([z < 0, z < 1], [1 - z, 1 - z], default=0)
        return K.maximum(1. - y_true * y_pred, 0.)  # hinge
        def hinge(y, t): return max(0, 1 - y*t)
        hinge = lambda z, m=1: max(0, m - z)
        `jax.nn.relu(1 - z)`
        nn.ReLU()(1-a)
        torch.nn.ReLU(inplace=True)(1 - y*t).mean()
        nn.LeakyReLU(0)(nn.ReLU()(1 - z))
        nn.ReLU(1 - a)
        np.maximum(0, 1 - yt)
        np.maximum(0, 2 - 2z)/2
        np.exp(0)(1 - z)_+
        np.exp(0)*(1 - z)*1[z < 1]
        L(y, t) = (1 - y*t).clamp(min=0)
        lambda z: (1 - z)_+
        z = y*t; max(0, 1 - z)
        (1-z) \mathbb{1}_{(-\infty, 1]}(z)
        (1 − yᵢf(xᵢ))⁺
        max(0, 1 – 𝑦𝑡)
        （1－z）₊
    """,
    "max(0, 1 - a)^2/2": r"""
        1/2 (1-a)_+^2
        (1/2)(1-a)^2_+
        .5max(0,1-a)**2
        \tfrac{1}{2}\left[1-z\right]^{2}_{+}
        \frac 1 2 \max(0,1-z)^2
        {(1-z)_+^2 \over 2}
        (1-a).clamp(min=0).pow(2).div(2)
        0.5 * np.square(np.fmax(0, 1 - z))
        ½(1 − z)²₊
    """,
    "log(1 + exp(-a))": r"""
        ln(1+e^-z)
        log(1 + E^(-a))
        -log sigmoid(a)
        -\log \sigma(yf(x))
        -\ln\frac{1}{1+\mathrm{e}^{-z}}
        \log\left[1+\exp\{-z\}\right]
        \log_e(1+\exp{(-z)})
        \log 2 \cdot \log_2(1+e^{-z})
        ln2 log_2(1+e^-z)
        -F.logsigmoid(y * t)
        -scipy.special.log_expit(z)
        -np.log(expit(z))
        logsumexp([0, -z])
        math.log(1 + math.e**-z)
        math.log(1 + math.exp(-z), 3) * math.log(3)
        (-z).exp().log1p()
        F.soft_margin_loss(t, y)
        F.soft_margin_loss(input=output, target=target, reduction='none')
        nn.SoftMarginLoss(reduction="sum")(logits, labels)
        nn.Softplus(beta=2)(-z/2) * 2
        -nn.LogSigmoid()(z)
        F.softplus(-z/2, beta=2, threshold=20) * 2
        (1+y)/2 log(1+e^-t) + (1-y)/2 log(1+e^t)
        ln(1 + e⁻ʸᵗ)
        −log σ(z)
    """,
    "log(1 + exp(-a))^2": r"""
        log^2(1+e^-a)
        \ln^{2}\left(1+e^{-z}\right)
        ln²(1 + e⁻ᶻ)
    """,
    "where(a <= 0, 1, 0)": r"""
        [z <= 0]
        I[a ≤ 0]
        1_{a<=0}
        \mathbb{1}(z \leqslant 0)
        \mathds{1}\left\{ yt \le 0 \right\}
        ⟦z ≤ 0⟧
        (1 - sign(a))/2
        int(z <= 0)
        np.heaviside(-z, 1)
        1 - np.sign(z).clip(0)
        1.0 if not z > 0 else 0.0
        np.where((z < 0) | (z == 0), 1, 0)
    """,
    "where(abs(a) < 1, 1 - a, 0)": r"""
        (1-a) 1[-1 < a < 1]
        (1-a) 1[|a| < 1]
        (1-a) 1_{(-1,1)}(a)
        I_(-1, 1)(yt) (1 - yt)
        (1-z) \chi_{\left(0, 2\right)}(z + 1)
        np.where((z > -1) & (z < 1), 1 - z, 0)
        np.where(np.logical_and(z > -1, z < 1), 1 - z, 0)
        \begin{cases} 1-z & z > -1, z < 1 \\ 0 & z \le -1 \text{ or } z \ge 1 \end{cases}
        \begin{cases} 0 & z \le -1 \\ 1-z & |z| < 1 \\ 0 & z \ge 1 \end{cases}
    """,
    "abs(1 - abs(a)) + 2*abs(a)": r"""
        |1-|a|| + 2|a|
        \left|1-\left|z\right|\right| + 2\vert z\vert
    """,
    "(y - t)^2": r"""
        \|y-t\|_2^2
        \left\| y - f(x) \right\|^{2}_{2}
        \lVert y - \hat y \rVert_1^2
        ||y - t||^2_2
        \|y-t\|_\infty \|y-t\|_p
        ‖y − t‖₂²
    """,
    "sqrt(1 + a^2) - a": r"""
        √(1 + z²) − z
        \sqrt[2]{1+z^2} - z
        np.hypot(1, z) - z
    """,
    "erfc(a/sqrt(2))/2": r"""
        \Phi(-z)
        scipy.stats.norm.cdf(-z)
    """,
    "(pi/2 - atan(a))": r"""
        \frac\pi2 - \tan^{-1}(z)
        π/2 − arctan z
        np.pi/2 - np.arctan(z)
    """,
    "where(y > 0, 2, 1)*max(0, 1 - y*t)": r"""
        where(y > 0, 2, 1)*max(0, 1 - a)
        where(y = 1, 2, 1)(1 - yt)_+
        2(1-t)_+ if y = 1 else (1+t)_+
    """,
}
OTHER_SPELLINGS = [(line.strip(), plain) for plain, lines in SPELLINGS.items() for line in lines.strip().split("\n")]


@pytest.mark.parametrize("case", [case for case in TYPED if "means" in case], ids=lambda case: case["text"])
def test_reference_spellings(case):
    params = case.get("params", {})
    for tree in (
        parse_formula(case["text"], params),
        parse_formula(case["text"]),
        parse_formula(case["means"]),
    ):
        assert [value_of(tree, 1, t, params) for t in case["t"]] == pytest.approx(case["positive"])
        assert [value_of(tree, -1, t, params) for t in case["t"]] == pytest.approx(case["negative"])


@pytest.mark.parametrize("text", [case["formula"] for case in PLAIN] + [case.get("means", "1") for case in TYPED])
def test_printed_reference_formulas_read_back(text):
    tree = parse_formula(text)
    assert_same_function(parse_formula(to_text(tree)), tree)
    assert_same_function(parse_formula(to_latex(tree)), tree)


@pytest.mark.parametrize(("text", "plain"), OTHER_SPELLINGS)
def test_other_spellings(text, plain):
    assert_same_function(parse_formula(text), parse_formula(plain))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("-a^2", -9),
        ("2^a^2", 512),
        ("2^-a*4", 0.5),
        ("2^a/4", 2),
        ("e^a / 2", math.exp(3) / 2),
        ("12/a/2", 2),
        ("12/a*2", 8),
        ("1 - a - 1", -3),
        ("2e-1*a", 0.6),
        ("2e - a", 2 * math.e - 3),
        ("a^2(1 + a)", 36),
        ("log(a)^2", math.log(3) ** 2),
        ("log a^2", math.log(9)),
        (r"\frac12a", 1.5),
        ("⌊a/2⌋ + ⌈a/2⌉", 3),
        ("1 if a < 0 else 2 if a < 1 else 5", 5),
        ("1_{[0, 3]}(a) + 2*1_{[0, 3)}(a) + 4*1_[3, 4)(a) + 8*1_{(3, 4]}(a)", 5),
        ("nn.Hardtanh(-2, 2)(a)", 2),
        ("Sigmoid(0)(1 + a)", 2),
        ("np.exp(0*a)(1 + a)", 4),
        ("np.abs(a)\n+ 1", 4),
        ("sign(a - 3)", -1),
        ("np.sign(a - 3)", 0),
        ("(a - 3).sign()", 0),
        ("max(0,\n  a\n  + 1)", 4),
        ("0 if a < 0\na if a >= 0", 3),
    ],
)
def test_precedence_and_conventions(text, expected):
    assert value_of(parse_formula(text), 1, 3.0) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("text", "given", "names"),
    [
        ("max(0, m - z)", {"m"}, {"m"}),
        ("max(0, m - z)", {"z"}, {"z"}),
        ("max(0, margin - y*t)", (), {"margin"}),
        ("min(s, max(0, 1 - yt))", {"s"}, {"s"}),
        ("L(y, t) = max(0, a - yt)", (), {"a"}),
        ("phi(z; m) = max(0, m - z)", (), {"m"}),
        ("lambda z, k: exp(-k*z)", (), {"k"}),
        ("lambda z, k=2: exp(-k*z)", {"k"}, {"k"}),
        ("1 - tanh(ka)", (), {"k"}),
        ("1 - tanh(ka*a)", {"ka"}, {"ka"}),
        ("ce^{-kyt}", (), {"c", "k"}),
        ("min(cap, cost*exp(-a/temp))", (), {"cap", "cost", "temp"}),
        ("c(1 - a)^2", (), {"c"}),
        ("h(1 - a)^2", {"h"}, {"h"}),
        ("sigma(1 - a)^2", {"sigma"}, {"sigma"}),
        ("exp(-self.scale*z)", (), {"scale"}),
        (r"\lambda e^{-\varepsilon z} + ρ", (), {"lambda", "epsilon", "rho"}),
        (r"c_1 e^{-z} + w_{\text{pos}} + β₂", (), {"c_1", "w_pos", "beta_2"}),
        ("C_+ 1[y=1] e^{-t} + C_{-} 1[y=-1] e^{t}", (), {"C_pos", "C_neg"}),
    ],
)
def test_which_names_are_parameters(text, given, names):
    assert {node.name for node in walk(parse_formula(text, given)) if isinstance(node, Parameter)} == names


@pytest.mark.parametrize("text", ["exp(-t)", "e^-z", "exp(-f(x))", "L(+1, t) = exp(-t)", "lambda r: exp(-r)"])
def test_a_side_is_a_function_of_the_score(text):
    assert parse_side(text) == call("exp", call("neg", Variable("t")))


def test_a_side_may_be_constant_or_have_parameters():
    assert parse_formula("L(y, z) = 2") == Number(2.0)
    assert parse_side("2") == Number(2.0)
    assert parse_side("c", {"c"}) == Parameter("c")
    assert parse_side("alpha*t") == call("mul", Parameter("alpha"), Variable("t"))


def test_cases_that_leave_a_gap_are_undefined_there():
    tree = parse_formula(r"\begin{cases} 1 & a < 0 \\ 0 & a > 1 \end{cases}")
    assert math.isnan(value_of(tree, 1, 0.5))


def test_constants_are_not_folded():
    assert parse_formula("9^9^9^9").op == "pow"
