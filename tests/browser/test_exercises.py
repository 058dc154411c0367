from playwright.sync_api import expect


def test_a_refused_answer_stays_and_a_mended_one_is_drawn(user):
    user.open("/exercises", exercise="exponential-psi")
    bare = user.drawn("answer")
    user.type("Your answer", "1 - sqrt(1 - eps^2")
    expect(user.page.locator(".calib-error pre")).to_contain_text("1 - sqrt(1 - eps^2")
    expect(user.page.get_by_role("textbox", name="Your answer")).to_have_value("1 - sqrt(1 - eps^2")
    user.type("Your answer", "1 - sqrt(1 - eps^2)")
    expect(user.readout("headline")).to_contain_text("Right")
    assert len(user.settle().drawn("answer")) == len(bare) + 1
    assert user.fits_on_screen(".calib-chart")


def test_hints_come_one_at_a_time_and_the_next_exercise_starts_afresh(user):
    user.open("/exercises", answer="eta")
    for number in (1, 2, 3):
        user.click(f"Show hint {number} of 3")
        user.expect_query("hints", str(number))
        expect(user.page.locator("strong", has_text="Hint")).to_have_count(number)
    user.click("Show the solution")
    expect(user.page.locator(".st-key-solution")).to_be_visible()
    user.click("Next exercise")
    assert user.expect_query("exercise", "exponential-psi").query == {"exercise": "exponential-psi"}
    expect(user.page.get_by_role("textbox", name="Your answer")).to_have_value("")


def test_the_partial_sums_move_while_the_slider_is_held(user):
    user.open("/exercises", exercise="logistic-series")
    before, remainder = user.drawn("answer"), user.number("remainder")
    user.hold("terms", 0.03, 0.8)
    assert user.drawn("answer") != before
    assert user.number("remainder") < remainder / 5


def test_the_explorer_checks_a_formula_and_its_sliders_stay_live(user):
    user.open(loss="logistic").page.get_by_text("Is my formula for").click()
    user.type("Your formula", "eps^2/2")
    expect(user.page.get_by_text("A valid lower bound, but a weaker one")).to_be_visible()
    expect(user.page.locator('[data-chart="claim"] .scatterlayer')).to_be_visible()
    # Hovering scrolls the slider clear of the fixed header.
    user.settle().slider("eta").hover()
    before = user.readout("gap").inner_text()
    user.hold("eta", 0.75, 0.9)
    expect(user.readout("gap")).not_to_have_text(before)
