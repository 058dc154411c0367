from playwright.sync_api import expect


def test_dragging_the_band_finds_the_one_that_works_and_the_button_sets_it(user):
    user.open("/abstaining", band=0.5).hold("band", 0.125, 1.386 / 4)
    expect(user.readout("headline")).to_contain_text("Calibrated for abstaining")
    user.page.mouse.up()
    # Typed without Enter, the cost counts for the click.
    user.page.locator('[data-slider="cost"] input[type=text]').fill("0.1")
    user.click("Set the band that works")
    expect(user.expect_query("cost", "0.1").readout("headline")).to_contain_text("Calibrated for abstaining")
    expect(user.page.get_by_label("Exact value of δ")).to_have_value("2.197224577")
    user.pick("Pick a loss", "hinge")
    expect(user.readout("headline")).to_contain_text("No band works")
    expect(user.page.get_by_role("button", name="Set the band that works")).to_be_disabled()


def test_dragging_a_chance_undoes_the_hinges_tie_and_a_witness_brings_one_back(user):
    expect(user.open("/ranking", eta1=0.3).readout("headline")).to_contain_text("tie items 2 and 3")
    user.hold("eta3", 0.55, 0.95)
    expect(user.readout("lost")).to_have_text("0")
    user.page.mouse.up()
    user.pick("Pick a loss", "perceptron")
    user.click("Why this verdict?")
    user.click("Jump to the witness")
    assert user.expect_query("mass3", "0").number("lost") > 0
