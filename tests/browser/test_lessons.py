from playwright.sync_api import expect

from calib_core import CATALOG


def test_predict_reveal_and_carry_the_figure_to_its_page(user):
    page = user.open("/lessons", lesson="gap").page
    reveal, question = page.get_by_role("button", name="Reveal"), page.locator(".st-key-lesson-question")
    reveal.click()
    expect(question).to_contain_text("Pick an answer first")
    page.get_by_role("radio", name="0.32, half as much.").check()
    user.idle()
    expect(question).not_to_contain_text("Not quite")
    reveal.click()
    expect(question).to_contain_text("The answer: 0.16")
    user.enter("s.gap.eta", "0.7")
    assert user.expect_query("s.gap.eta", "0.7").number("gap") == 0.16
    expect(question).to_contain_text("Not quite")
    page.get_by_role("link", name="Open this figure").click()
    expect(user.slider("eta")).to_have_value("0.7")
    assert user.query == {"loss": "squared", "eta": "0.7"}


def test_a_phone_walks_the_course_to_the_exercises(visit):
    user = visit(width=390, height=800)
    page = user.open("/lessons").page
    lessons = ("risk", "gap", "hull", "bound", "calibration", "costs", "noise", "probabilities", "flips", "classes")
    for step, lesson in enumerate((*lessons, "abstaining", "ranking"), 2):
        page.get_by_role("button", name="Next:").click()
        user.expect_query("lesson", lesson)
        expect(page.get_by_role("button", name=f"Step {step} of 13")).to_be_in_viewport()
        assert page.locator(".katex-error").count() == 0
        assert page.get_by_test_id("stMain").evaluate("(main) => main.scrollWidth <= main.clientWidth")
    page.get_by_role("link", name="Next: the exercises").click()
    page.wait_for_url("**/exercises*")


def test_the_lecture_view_ends_on_the_lesson_last_shown(user):
    page = user.open("/lessons", lecture=1, slide=2).page
    page.keyboard.press("PageDown")
    expect(user.slider("s.gap.eta")).to_be_visible()
    page.get_by_role("button", name="Exit").click()
    expect(page.get_by_role("button", name="Step 3 of 13")).to_be_visible()


def test_the_reference_typesets_every_loss_and_links_to_it(user):
    page = user.page
    page.goto(f"{user.address}/reference")
    expect(page.locator("[class*=st-key-catalogue-cards] li:first-child .katex")).to_have_count(len(CATALOG))
    assert page.locator(".katex-error").count() == 0
    page.get_by_role("link", name="Explore Savage").click()
    user.expect_query("loss", "Savage")
