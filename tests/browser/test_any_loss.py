from playwright.sync_api import expect


def test_pasted_latex_is_proved_calibrated(user):
    user.open().type("or type one", r"$\ell(z) = \frac{1}{\ln 2}\ln\left(1+e^{-z}\right)$")
    expect(user.readout("headline")).to_contain_text(
        "Calibrated (proved): a surrogate regret of 0.01 means a regret of at most 0.118"
    )
    user.click("Why this verdict?")
    expect(user.page.get_by_text("φ has slope -0.7213 at 0.")).to_be_visible()


def test_dragging_the_truncation_opens_the_gap_between_nu_and_psi(user):
    user.open(loss="truncated hinge", **{"p.c": 1})
    assert user.number("nu") == user.number("psi") == 0.5
    sent = len(user.sent)
    user.hold("p.c", 0.25, 0.5)
    assert (user.number("nu"), user.number("psi"), len(user.sent)) == (0.625, 0.5, sent)


def test_class_weights_lead_to_the_witness_and_the_right_threshold(user):
    user.open().click("Surprises")
    user.click("Class weights 2 : 1")
    user.expect_query("neg", "max(0, 1 + t)").click("Jump to the witness, η = 0.4167")
    expect(user.page.get_by_label("Exact value of η")).to_have_value("0.4166666667")
    assert user.number("gap") == 0
    user.click("It is calibrated at γ = 1/3")
    expect(user.readout("headline")).to_contain_text("Calibrated (proved)")


def test_a_rounded_threshold_is_not_called_exact_and_its_button_leads_to_the_exact_one(user):
    user.open(loss="1.657*exp(-t)", neg="exp(t)").click("It is calibrated at γ ≈ 0.3764")
    expect(user.readout("headline")).to_contain_text("Calibrated (proved)")


def test_comparing_and_giving_two_sides(user):
    user.open().click("More")
    user.pick("Compare with", "Savage")
    expect(user.expect_query("compare", "Savage").readout("cell 1 4")).to_have_text("0.2")
    user.open(loss="exponential").click("More")
    user.click("Give the two sides separately")
    user.expect_query("neg", "exp(t)").page.keyboard.press("Escape")
    user.type("L(−1, t)", "3*exp(t)")
    expect(user.page.get_by_text("It is calibrated at γ = 3/4")).to_be_visible()


def test_uneven_margin_breaks_the_ramp(user):
    user.open(loss="ramp", gamma=0.3, uneven=1, rho=1)
    expect(user.readout("headline")).to_contain_text("Calibrated")
    user.hold("rho", 0.2, 0.467)
    expect(user.readout("headline")).to_contain_text("Not calibrated")
