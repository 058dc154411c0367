"""Python source is read as Python would run it on one example, or is refused with its line and its cause."""

import textwrap

import numpy as np
import pytest
from scipy.special import expit

import calib_core as cc
from calib_core.cli import main
from tests.sample_losses import reference

T = np.array([-2.5, -0.3, 0.0, 0.4, 3.0])
P = expit(T)


def entropy(y, p=P):
    return -y * np.log(p) - (1 - y) * np.log(1 - p)


def hinge(y):
    return np.maximum(0, 1 - (2 * y - 1) * T)


def focal(y, gamma=2.0):
    return np.abs(y - P) ** gamma * entropy(y)


def weighted(factor):
    return lambda y: factor**y * entropy(y)


FOCAL = """\
class Focal(nn.Module):
    def __init__(self, gamma=2, alpha=0.25, eps=1e-6, reduction="mean"):
        super().__init__()
        self.gamma, self.alpha, self.reduction = gamma, alpha, reduction

    def forward(self, x, gt):
        ce = F.binary_cross_entropy_with_logits(x, gt.float(), reduction="none")
        loss = (-ce).exp().neg().add(1).pow(self.gamma) * ce
        if self.alpha >= 0:
            loss *= self.alpha * gt + (1 - self.alpha) * (1 - gt)
        return loss.mean() if self.reduction == "mean" else loss.sum()
"""
# Each text, with its loss for the labels 1 and 0.
READ = {
    "import jax.numpy as xp\nfrom jax.nn import softplus as soft\nxp.mean(soft(-y*t))": entropy,
    "backend.maximum(1 - y_true*y_pred, 0)": hinge,
    "tensorflow.keras.backend.mean(tensorflow.math.maximum(1. - y_true*y_pred, 0.), axis=-1)": hinge,
    "tf.keras.losses.SquaredHinge()": lambda y: hinge(y) ** 2,
    "optax.sigmoid_focal_loss(logits, labels)": focal,
    "torchvision.ops.sigmoid_focal_loss(x, y, alpha=-1, gamma=3)": lambda y: focal(y, 3),
    "torch.max(torch.tensor(0.), 1 - y*t)": hinge,
    "F.softplus(-y*t, threshold=1)": lambda y: np.where((1 - 2 * y) * T > 1, (1 - 2 * y) * T, entropy(y)),
    "np.array(2*np.maximum(0, 1 - y*t), dtype=int)": lambda y: np.floor(2 * hinge(y)),
    "F.binary_cross_entropy_with_logits(t, y)/2 + 3*F.mse_loss(t.sigmoid(), y)": lambda y: (
        entropy(y) / 2 + 3 * (y - P) ** 2
    ),
    "abs(target - sigmoid(pred))": lambda y: abs(y - P),
    "outputs = model(batch)\nloss = nn.BCELoss()(outputs, labels)\nloss.backward()\noptimizer.step()": entropy,
    "loss = -y*np.log(p)\n    - (1 - y)*np.log(1 - p)": entropy,
    ">>> def f(y, t):\n...     return np.maximum(0, 1 - y*t)": hinge,
    "```python\nm = y*t\nF.relu(1 − m)^1\n```": hinge,
    "def bce(y, t):\n    return -np.mean(t*np.log(y) + (1 - t)*np.log(1 - y))": entropy,
    "def cost(AL, Y):\n    m = Y.shape[1]\n"
    "    return (-1/m)*(np.dot(Y, np.log(AL).T) + np.dot(1 - Y, np.log(1 - AL).T))": entropy,
    "def f(y, x):\n    x = np.clip(x, 1e-15, 1 - 1e-15)\n"
    "    return -np.log(np.where(y == 1, x, 1 - x)).mean()": entropy,
    "def f(x, y):\n    y = y.clone()\n    y[y == 0] = -1\n    return (1 - x*y).clamp_(min=0).sum()/x.size(0)": hinge,
    "def f(p, y):\n    return -(p[y == 1].log().sum() + (1 - p[y == 0]).log().sum())": entropy,
    "def f(p, y):\n    q = 1 - p\n    q.mul_(1 - y).add_(p*y)\n    return -q.log()": entropy,
    "def f(x, y, ignore_index=255):\n    keep = y != ignore_index\n"
    "    return nn.BCEWithLogitsLoss()(x[keep], y[keep])": entropy,
    "def f(x, y, w=(1, 3)):\n    return torch.tensor(w)[y.long()]*F.softplus((1 - 2*y)*x)": lambda y: (
        (1 + 2 * y) * entropy(y)
    ),
    "def made(gamma=2.):\n    def loss(y_true, y_pred):\n        pt = tf.where(y_true == 1, y_pred, 1 - y_pred)\n"
    "        return -K.pow(1 - pt, gamma)*K.log(pt)\n    return loss": focal,
    "def f(x, y):\n    if x.dim() > 1:\n        x = x.view(-1)\n    share = y.mean()\n    print(share)\n"
    "    return F.relu(1 - y*x)": hinge,
    "def __init__(self):\n        self.m = 1\n\n    def forward(self, x, y):\n"
    "        return F.relu(self.m - x*y)": hinge,
    "class Twice(nn.BCEWithLogitsLoss):\n    def __init__(self):\n        super().__init__(reduction='none')\n"
    "    def forward(self, x, y):\n        return (1 + y)*super().forward(x, y)": lambda y: (1 + y) * entropy(y),
    "class Base:\n    def call(self, y_true, y_pred):\n        return self.phi(y_true*y_pred)\n"
    "class Hinge(Base):\n    @staticmethod\n    def phi(z):\n        return max(0, 1 - z)": hinge,
    "def f(logits, y):\n    loss = F.softplus(-y*logits)\n    return loss, -y*F.sigmoid(-y*logits)": entropy,
    "c = nn.BCEWithLogitsLoss(None)\nsame = c\nc.pos_weight = torch.tensor(4.)\nsame(logits, y)": weighted(4),
    "class L(nn.BCEWithLogitsLoss):\n    def __init__(self):\n        super().__init__()\n"
    "        self.register_buffer('pos_weight', torch.tensor(4.))\n        self.gamma = 2": weighted(4),
    "logits = tf.clip_by_value(logits, 1e-7, 1 - 1e-7)\n"
    "-(labels*tf.math.log(logits) + (1 - labels)*tf.math.log(1 - logits))": entropy,
    "F.binary_cross_entropy(logits, labels)": entropy,
    "def f(y, t):\n    return F.relu(1 - (2*t - 1)*y).mean()": hinge,
    "def f(y, t):\n    return np.where(t == 1, 3, 1)*np.maximum(0, 1 - t*y)": lambda y: (1 + 2 * y) * hinge(y),
    "((logits > 0) ^ (y > 0)).float()": lambda y: 1.0 * ((T > 0) != y),
    "@dataclass\nclass L:\n    w: float = 2.0\n    def __post_init__(self):\n        self.w += 1\n"
    "    def __call__(self, x, y):\n        return optax.sigmoid_binary_cross_entropy(x, y)*self.w**y\nL(3.0)": (
        weighted(4)
    ),
    "l = F.softplus(-y*t)\nl[y == 1].mul_(3)\nl[y == 1][:] = 0\nl[y == 1] *= 2\nl[mask].mean()": weighted(2),
    "w = torch.ones_like(y).long()\nw[y == 1] = 2.5\nw*F.softplus(-y*t)": weighted(2),
    "CFG = {'w': 2.0}\nCFG['w'] = 5\njax.lax.select(y == 1, CFG['w'], 1)*jax.nn.softplus(-y*t)": weighted(5),
    "def f(s, y):\n    return np.maximum(0, 1 - y*s).mean()\n"
    "scores = np.array([1., 2.])\ny = np.array([1, -1])\nloss = f(scores, y)": hinge,
    "model = Net()\nout = torch.sigmoid(model(x))\nF.binary_cross_entropy(out, y)": entropy,
    FOCAL: lambda y: (0.75 - y / 2) * focal(y),
    FOCAL + "criterion = Focal(gamma=1, alpha=None or -1)": lambda y: focal(y, 1),
}
GROWING = "x = y*t\n" + "x = x*x\n" * 60 + "np.exp(x)"
BRANCHING = "def f(z):\n" + "    if z > 0:\n        if z > 1:\n            return 1\n" * 40 + "    return 0"
REFUSED = {
    "ce = nn.BCEWithLogitsLoss()(x, y)\n(1 - torch.exp(-ce))**2*ce": "Line 1: .*reduction='none'",
    "keras.losses.BinaryCrossentropy()(y_true, y_pred)*(1 + y_true)": "reduction='none'",
    "def f(x, y):\n    w = 1 - y.mean()\n"
    "    return (w*y*F.softplus(-x) + (1 - y)*F.softplus(x)).mean()": "Line 2: .*couples",
    "def f(x, y):\n    return F.softplus(-x[y == 1]).mean() + F.softplus(x[y == 0]).mean()": "couples",
    "def f(x, y):\n    return F.softplus(-(x[y == 1][:, None] - x[y == 0]))": "couples",
    "def f(x, y):\n    return F.relu(1 - (x[:, None] - x[None, :])*y).mean()": "couples",
    "np.sqrt(np.mean((y - t)**2))": "couples",
    "F.relu(1 - y*t).sum() + (t**2).mean()": "size of the batch",
    "F.relu(1 - y*t).topk(3).values.mean()": "couples",
    "def f(y, p):\n    total = 0\n    for a, b in zip(y, p):\n        total += (a - b)**2\n"
    "    return total": "Line 3: A loop",
    "def f(y, p):\n    return sum((a - b)**2 for a, b in zip(y, p))": "Line 2: A loop",
    "def f(z):\n    return f(z)": "recursion",
    "def f(x, y):\n    return F.cross_entropy(x, y)": "Line 2: .*more than two classes",
    "def f(y_true, y_pred):\n    return -K.sum(y_true*K.log(y_pred), axis=-1)": "more than two classes",
    "def f(x, y):\n    return F.softplus(-y*(x[:, 1] - x[:, 0]))": "more than two classes",
    "np.max(1 - a, 0)": "the 0 is an axis",
    "(1 - a).max(0)": "the 0 is an axis",
    "np.log(1 + np.exp(-a), 2)": "takes no base",
    "torch.add(1, a, alpha=-1).relu()": "cannot take alpha=",
    "from mmcv.ops import sigmoid_focal_loss\nsigmoid_focal_loss(x, y, 2, 0.25)": "Line 2: Unknown function",
    "def f(x, y):\n    a = b = F.softplus(-x*y)\n    a *= 2\n    return a + b": "Line 3: .*in place",
    "def f(x, y):\n    rescale(x)\n    return F.softplus(-x*y)": "Line 2: Unknown function rescale",
    "def f(x, y, from_logits):\n    p = x.sigmoid() if from_logits else x\n"
    "    return (p - y)**2": "from_logits, which has no",
    "F.binary_cross_entropy(target, pred)": "swapped",
    "def slopes(pred, y):\n    p = expit(pred)\n    return p - y, p*(1 - p)": "several values",
    "def one(z):\n    return np.exp(-z)\ndef two(z):\n    return np.exp(z)": "defines one, two",
    "def f(x, y):\n    w = torch.ones_like(y)\n    w[pos_mask] = 5\n    return w*F.softplus(-x*y)": "Line 3: pos_mask",
    "l = F.softplus(-t*y)\nl[mask].sum() + 3*l[valid_mask].sum()": "valid_mask has no value",
    "valid_w = torch.ones_like(y)\nvalid_w.index_fill_(0, at, 5.)\nvalid_w*F.softplus(-t*y)": "Line 2: Unknown",
    "c = keras.losses.Hinge()\nc.fn = other\nc(y_true, y_pred)": "Line 2: Setting fn",
    "F.relu(1 - y[:, None]*scores[None, :]).mean()": "couples",
    "def f(logits, y, teacher_logits):\n    return F.softplus(-y*logits) + teacher_logits**2": "teacher_logits",
    "def f(x, y):\n    print(x)": "return missing",
    "@jax.grad\ndef f(z):\n    return jnp.exp(-z)": "decorator",
    "def f(z):\n    return (1 - z": "Line 2: This is not valid Python",
    "import os\nos.system('ls')": "Line 2: Unknown function system",
    GROWING: "Line 1[01]: .*grows too large",
    BRANCHING: "limit is 20,000 steps",
    "def f(z):\n" + "    z = z\n" * 300: "302 lines",
    "def f(z):\n    return z  # " + "x" * 10_000: "10,000",
}
REFERENCE_CAUSES = {
    "reduction": "reduction='none'",
    "couples": "couples",
    "lookup": "Line 2.*lookup_weight",
    "axis": "0 is an axis",
}


def assert_sides(loss, expected):
    np.testing.assert_allclose([loss(1, T), loss(-1, T)], [expected(1), expected(0)], rtol=1e-12, atol=1e-12)


@pytest.mark.parametrize("case", reference("code"), ids=lambda case: case["text"][:40])
def test_reference_case(case):
    if "refused" in case:
        (cause,) = (cause for word, cause in REFERENCE_CAUSES.items() if word in case["refused"])
        with pytest.raises(cc.InputError, match=cause):
            cc.Loss.parse(case["text"])
        return
    loss = cc.Loss.parse(case["text"], case["params"])
    sides = [loss(1, case["t"]), loss(-1, case["t"])]
    np.testing.assert_allclose(sides, [case["positive"], case["negative"]], rtol=0, atol=1e-9)


@pytest.mark.parametrize(("text", "expected"), READ.items(), ids=range(len(READ)))
def test_what_is_read(text, expected):
    loss = cc.Loss.parse(text)
    assert_sides(loss, expected)
    assert_sides(cc.Loss.parse(loss.source), expected)
    assert_sides(cc.Loss.from_sides(*loss.side_texts, loss.params), expected)


@pytest.mark.parametrize(("text", "cause"), REFUSED.items(), ids=range(len(REFUSED)))
def test_what_is_refused(text, cause):
    with pytest.raises(cc.InputError, match=cause):
        cc.Loss.parse(text)


@pytest.mark.parametrize(
    "pasted",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("    ", "\t"),
        lambda text: text.replace("    ", "\u00a0" * 4).replace('"none"', "“none”"),
        lambda text: textwrap.indent(text, "    "),
        lambda text: textwrap.indent(text, "    ").strip(),
        lambda text: f"\ufeff# γ ∈ [0, 5]\n{text}\nif __name__ == '__main__':\n    print(Focal()(torch.randn(3), y))\n",
    ],
)
def test_code_as_it_comes_out_of_an_editor_or_a_web_page(pasted):
    assert cc.Loss.parse(pasted(FOCAL)) == cc.Loss.parse(FOCAL)


def test_defaults_are_sliders_and_every_branch_follows_them():
    loss = cc.Loss.parse(FOCAL)
    assert (dict(loss.params), loss.short_name) == ({"gamma": 2, "alpha": 0.25}, "Focal()")
    assert loss.notes == ("Read with labels 0 and 1 in gt, and x as the score.",)
    assert "cases" not in loss.latex and r"\alpha" in loss.latex
    unweighted = cc.Loss.parse(FOCAL, {"gamma": 0.5, "alpha": -1})
    assert_sides(unweighted, lambda y: focal(y, 0.5))
    assert r"\alpha" not in unweighted.latex


def test_guards_and_defaults_past_the_limit_stay_constants():
    guarded = "def f(p, y, eps=1e-3):\n    return -y*np.log(p + eps) - (1 - y)*np.log(1 - p + eps)"
    assert not cc.Loss.parse(guarded).params
    assert cc.Loss.parse(guarded, {"eps": 0.5})(1, 0.0) == 0
    names = [f"c{at}" for at in range(10)]
    many = cc.Loss.parse(f"lambda z, {', '.join(f'{name}=2' for name in names)}: np.exp(-z)*{'*'.join(names)}")
    assert (list(many.params), many(1, 0.0)) == (names[:8], 1024)
    assert "Kept constant: c8 = 2, c9 = 2." in many.notes


def test_a_default_that_shares_a_name_with_the_prediction_is_kept_apart():
    loss = cc.Loss.parse("def power(x, p=2):\n    return abs(x)**p\ndef loss(p, y):\n    return power(p - y)")
    assert dict(loss.params) == {"p2": 2}
    assert_sides(loss, lambda y: (y - P) ** 2)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("F.binary_cross_entropy_with_logits(probs, y)", entropy),
        ("probs = x.sigmoid()\nF.binary_cross_entropy_with_logits(probs, y)", lambda y: entropy(y, expit(P))),
    ],
)
def test_probabilities_that_are_passed_as_logits_get_a_warning(text, expected):
    loss = cc.Loss.parse(text)
    assert_sides(loss, expected)
    assert any("passed as logits" in note for note in loss.notes)
    assert not any("passed as logits" in note for note in cc.Loss.parse(FOCAL).notes)


def test_the_notes_name_roles_that_go_against_the_spelling():
    assert "logits is named like a score, but" in cc.Loss.parse("F.binary_cross_entropy(logits, labels)").notes[1]
    loss = cc.Loss.parse("def f(y, t):\n    return -np.mean(t*np.log(y) + (1 - t)*np.log(1 - y))")
    assert loss.notes[0].startswith("Read with labels 0 and 1 in t, and y as the probability") and "p" in loss.latex


def test_a_stopped_gradient_is_noted_only_where_it_changes_training():
    text = "def f(x, y):\n    w = {}.detach().abs()\n    return w*F.softplus(-x*y)"
    assert any(note.startswith("Line 2: A gradient is stopped") for note in cc.Loss.parse(text.format("x")).notes)
    assert not any("gradient" in note for note in cc.Loss.parse(text.format("y")).notes)


def test_nothing_is_executed_or_imported(tmp_path):
    trace = tmp_path / "trace"
    text = f"import no_such_module\nopen({str(trace)!r}, 'w')\ndef f(z):\n    return np.exp(-z)"
    assert cc.Loss.parse(text) == cc.Loss.parse("exp(-a)")
    assert not trace.exists()


def test_the_command_reads_one_definition_out_of_a_long_file(tmp_path, capsys):
    others = "".join(f"def other_{at}(x):\n    return unknown(x)\n" for at in range(400))
    path = tmp_path / "losses.py"
    path.write_bytes(f"\ufeffimport torch.nn.functional as F\n{others}{FOCAL}".replace("\n", "\r\n").encode())
    assert main(["report", f"{path}:Focal", "--param", "alpha=0.5"]) == 0
    assert "alpha = 0.5, gamma = 2" in (shown := capsys.readouterr().out) and "Calibrated" in shown
    for name, cause in (("other_3", "Line 9: Unknown function unknown"), ("Absent", "no function or class Absent")):
        assert main(["report", f"{path}:{name}"]) == 2
        assert cause in capsys.readouterr().err
