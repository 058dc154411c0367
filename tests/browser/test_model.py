"""The same actions end in the same state, whether done patiently, in a hurry on a bad network, or with no server."""

import json
import os
import random
import re
from operator import methodcaller

import pytest

STEPS = 16
ENDINGS = ("Enter", "Tab", None, None)


class Hands:
    """Each action is drawn from `rng` alone, so two visitors with the same seed do the same things."""

    def __init__(self, user, seed):
        self.page, self.rng, self.done = user.page, random.Random(seed), []

    def press(self, target, **options):
        target.click(delay=self.rng.randint(30, 100), **options)

    def write(self, box, texts, pace=10):
        text = self.rng.choice(texts).format(self.rng.randint(11, 89))
        self.press(box)
        self.page.keyboard.press("Control+a")
        self.page.keyboard.type(text, delay=pace)
        if ending := self.rng.choice(ENDINGS):
            self.page.keyboard.press(ending)
        return text, ending

    def type(self, label, *texts):
        return self.write(self.page.get_by_role("textbox", name=label), texts)

    def type_in_menu(self, menu, label, *texts):
        """Slowly, so that the replies to earlier actions arrive in the middle of it."""
        self.press(self.page.get_by_role("button", name=menu, exact=True))
        written = self.write(self.page.get_by_role("textbox", name=label), texts, pace=120)
        self.page.keyboard.press("Escape") if self.rng.random() < 0.5 else self.press(self.page.locator("h1"))
        return written

    def add(self, *texts):
        written = self.write(self.page.get_by_role("combobox", name="Losses"), texts)
        self.page.keyboard.press("Tab")  # The suggestions would cover what is clicked next.
        return written

    def pick(self, label, *options):
        menu = self.page.get_by_role("combobox", name=label)
        menu.focus()
        return menu.select_option(label=self.rng.choice(options))

    def click(self, *texts):
        text = self.rng.choice(texts)
        self.press(self.page.get_by_text(text).filter(visible=True).first)
        return text

    def slide(self, key):
        slider, share = self.page.locator(f'[data-slider="{key}"] input[type=range]'), self.rng.choice((0.02, 0.98))
        self.press(slider, position={"x": share * slider.bounding_box()["width"], "y": 10}, force=True)
        return share

    def key(self, *keys):
        self.page.keyboard.press(key := self.rng.choice(keys), delay=40)
        return key

    def undo(self, label):
        """A value that no other action gives, so that it is surely a step; then Back, and perhaps Forward."""
        box = self.page.get_by_role("textbox", name=label)
        self.press(box)
        box.fill(f"0.{self.rng.randint(1000, 8999)}1")
        box.press("Enter")
        ways = self.rng.choice(([-1], [-1, 1]))
        for way in ways:
            self.page.evaluate(
                "(way) => new Promise((landed) => { navigation.onnavigatesuccess = landed; history.go(way); })", way
            )
            self.page.wait_for_timeout(50)
        return ways

    def edit_cells(self):
        self.click("Distribution")
        self.press(self.page.get_by_role("textbox", name="Mass of x1"))
        for _ in range(2):
            self.page.keyboard.press("Control+a")
            self.page.keyboard.type(f"0.{self.rng.randint(1, 9)}", delay=10)
            self.page.keyboard.press("Tab")
        button = self.click("Add a point", "Close calls", "Four points")
        self.page.keyboard.press("Escape")
        return button

    def turn_lessons(self):
        self.click(" of 13")
        return self.click("2 · ", "3 · ", "4 · ", "5 · "), self.click("Next: "), self.click("Next: ", "← Previous")


def does(method, *arguments):
    return methodcaller(method, *arguments), (method, *arguments[:1])


FORMULAS = ("exp(-1.{}*a)", "max(0, 2.{} - a)^2", "max(0, {}", "min(1.{}, exp(-a))")
LOSS = [does("type", "or type one", *FORMULAS), does("pick", "Pick a loss", "ramp", "squared", "logistic")]
REPERTOIRES = {
    "/": [
        *LOSS,
        does("type", "Exact value of η", "0.{}"),
        does("slide", "gamma"),
        does("click", "From loss to bound", "C*, C⁻ and t*"),
        does("click", "Weight by cost"),
        does("type", "Exact value of γ", "0.{}", "0.5"),
        does("type_in_menu", "More", "Surrogate regret", "0.000{}"),
        does("undo", "Exact value of η"),
    ],
    "/probabilities": [
        *LOSS,
        does("type", "Exact value of η", "0.{}"),
        does("slide", "eta"),
        does("click", "What a model reports", "Link and weight", "Correct the output"),
        does("undo", "Exact value of η"),
    ],
    "/costs": [
        does("add", "ramp", "exp(-1.{}*a)", "max({}"),
        does("pick", "Noise", "Laplace", "uniform", "Student t"),
        does("type", "Exact value of σ", "1.{}"),
        does("slide", "sigma"),
        does("click", "One person: why", "People and bound", "Guarantees"),
        does("click", "Draw again"),
        does("undo", "Exact value of γ"),
    ],
    "/bound": [
        *LOSS,
        does("type", "Regret ε", "0.{}", "x{}"),
        does("click", "Meet the bound"),
        does("type", "Exact value of f(x1)", "-0.{}"),
        does("click", "Try to break it", "The proof"),
        does("edit_cells"),
        does("type_in_menu", "More", "Threshold γ", "0.{}5"),
    ],
    "/training?n=200": [
        *LOSS,
        does("pick", "Best boundary", "curved", "straight"),
        does("type_in_menu", "Settings", "Penalty λ", "0.00{}"),
        does("type", "Exact value of σ", "1.{}"),
        does("click", "Draw again"),
    ],
    "/lessons": [does("turn_lessons"), does("click", "Reveal")],
    "/exercises": [
        does("type", "Your answer", "2*min(eta, 1 - eta)", "{}*eta", "eps^{}", "(("),
        does("pick", "Exercise", "2. ψ for the exponential loss", "3. H for the logistic loss"),
    ],
    "/?lecture=1&hide=1": [does("key", "PageDown", "PageDown", "PageUp"), does("type", "Exact value of γ", "0.{}")],
}
_SHOWING = ".calib-control :is(input, textarea, select, li), .calib-panel input, [data-readout], h1"
_SHOWN = """(all) => all.map((node) =>
    ["checkbox", "radio"].includes(node.type) ? node.checked : node.type ? node.value : node.textContent)"""


def outcome(user, path, seed, after_each):
    hands = Hands(user, seed)
    user.page.goto(user.address + path)
    user.shown()
    for step in range(STEPS):
        action, name = hands.rng.choice(REPERTOIRES[path])
        hands.done.append((*name, action(hands)))
        after_each(step)
    user.page.evaluate("document.activeElement.blur()")
    user.idle()
    user.settle()
    shown = user.page.locator(_SHOWING).evaluate_all(_SHOWN)
    state = {"query": user.query, "shown": shown, "figures": user.figures()}
    user.page.goto("about:blank")
    return state, hands.done


def numbers_in(text):
    ordered = json.dumps(json.loads(text), sort_keys=True)
    return [float(each) for each in re.findall(r"-?\d+\.?\d*(?:e[-+]?\d+)?", ordered)]


@pytest.mark.parametrize("path", REPERTOIRES)
def test_a_hurried_visitor_on_a_bad_network_ends_where_a_patient_one_does(visit, network, published_app, path):
    seed = path + os.environ.get("CALIB_WALK_SEED", "")
    patient = visit()
    expected, done = outcome(patient, path, seed, lambda _: patient.answered())
    cuts = random.Random(seed).sample(range(STEPS), 2)
    hurried = visit(network.address)
    found, _ = outcome(hurried, path, seed, lambda step: step in cuts and network.cut(0.5))
    hurried.forgive_lost_connections()
    for part in expected:
        assert found[part] == expected[part], (part, cuts, done)
    if not path.startswith("/training"):
        found, _ = outcome(visit(published_app), path, seed, lambda _: None)
        assert (found["query"], found["shown"]) == (expected["query"], expected["shown"]), done
        assert numbers_in(found["figures"]) == pytest.approx(numbers_in(expected["figures"]), rel=1e-5, abs=1e-6)
