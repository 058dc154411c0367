"""Visitors who open one link get the first one's page again, and then go their own ways."""

import shutil
import sys
import time

import pytest
from playwright.sync_api import expect

from calib_core.course.folder import BUILT_IN
from tests.browser.driver import PATIENCE_MS, serving

# Each drawing of a page adds a line to a file: the number of controls that its session knows of.
COUNTING = """
import sys
from streamlit.runtime.scriptrunner import get_script_run_ctx
from calib_core import cli
from calib_core.runtime import limits, pools
from pages._ui import navigation

lines, run_pages, attempt = sys.argv.pop(1), navigation.run_pages, pools.BACKGROUND._attempt

def counted(shows):
    with open(lines, "a") as file:
        print(len(get_script_run_ctx().session_state._state._new_widget_state.widget_metadata), file=file)
    run_pages(shows)

def busy_at_first(job, run):
    if job.call.args[0].entry("loss") == "ramp" and not failed:
        failed.append(job)
        raise limits.BusyError("Busy.")
    return attempt(job, run)

navigation.run_pages, pools.BACKGROUND._attempt, failed = counted, busy_at_first, []
cli.main()
"""


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    top = tmp_path_factory.mktemp("first-views")
    course, lines = shutil.copytree(BUILT_IN, top / "course"), top / "drawings"
    lines.touch()
    command = [sys.executable, "-c", COUNTING, lines, "--no-browser", "--port", "{port}", "--course", course]
    with serving(command) as address:
        yield address, course, lambda: [int(line) for line in lines.read_text().split()]


def test_a_repeated_page_is_the_same_and_works_for_each_visitor_alone(visit, served):
    address, _, drawings = served
    first = visit(address).open(loss="squared", eta=0.9)
    count, figures = len(drawings()), first.figures()
    second, third = (visit(address).open(loss="squared", eta=0.9) for _ in range(2))
    assert (len(drawings()), second.figures()) == (count, figures)

    second.click("Why this verdict?")
    expect(second.page.get_by_role("listitem").filter(has_text="convex").first).to_be_visible()
    second.type("or type one", "exp(-2*a)")
    assert second.expect_query("loss", "exp(-2*a)").query["eta"] == "0.9"
    third.click("Probabilities")
    assert third.expect_query("loss", "squared").figures() != figures
    assert visit(address).open(loss="squared", eta=0.9).figures() == first.figures() == figures
    assert visit(address).open(loss="squared", eta=0.2).figures() != figures


def test_an_edit_of_the_course_reaches_the_next_visitor(visit, served):
    address, course, drawings = served
    visit(address).open("/lessons", lesson="gap")
    count = len(drawings())
    visit(address).open("/lessons", lesson="gap")
    assert len(drawings()) == count
    (lesson,) = course.glob("lessons/*gap.md")
    lesson.write_text(f"{lesson.read_text('utf-8')}\n\nA late remark.\n", "utf-8")
    expect(visit(address).open("/lessons", lesson="gap").page.get_by_text("A late remark.")).to_be_attached()


def test_a_page_that_lacks_frames_is_not_repeated(visit, served):
    unlucky = visit(served[0])
    unlucky.page.goto(f"{served[0]}/?loss=ramp")
    expect(unlucky.panel).to_have_attribute("data-live", "gamma")
    unlucky.idle()
    expect(visit(served[0]).open(loss="ramp").panel).to_have_attribute("data-live", "eta gamma")


def test_a_page_with_an_uploader_is_drawn_for_each_visitor(visit, served):
    address, _, drawings = served
    for _ in range(2):
        count, user = len(drawings()), visit(address)
        user.page.goto(f"{address}/training?tab=real&data=own")
        expect(user.page.get_by_test_id("stFileUploader")).to_be_visible()
        user.idle()
        assert len(drawings()) > count


def test_a_session_forgets_the_controls_of_pages_that_it_has_left(visit, served):
    address, _, drawings = served
    user, known = visit(address).open(loss="logistic"), []
    for _ in range(2):
        for page in ("Probabilities", "Reference", "Explorer"):
            user.click(page)
            user.idle()
        user.enter("eta", str(0.3 + len(known) / 10))
        user.idle()
        known.append(drawings()[-1])
    fresh = visit(address).open(loss="logistic", eta=0.25)
    fresh.enter("eta", "0.35")
    fresh.idle()
    assert known == [drawings()[-1]] * 2


def test_a_session_is_freed_once_it_expires_although_nobody_else_leaves(visit, tmp_path, monkeypatch):
    freed = tmp_path / "freed"
    program = "from streamlit.runtime.app_session import AppSession; from calib_core import cli; "
    program += f"AppSession.__del__ = lambda _: open({str(freed)!r}, 'w').close(); cli.main()"
    monkeypatch.setenv("STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL", "1")
    with serving([sys.executable, "-c", program, "--no-browser", "--port", "{port}"]) as address:
        user = visit(address).open()
        staying = visit(address).open()  # Streamlit's main loop holds on to the last session that it served.
        assert not freed.exists()
        user.page.goto("about:blank")
        give_up = time.monotonic() + PATIENCE_MS / 1000
        while not freed.exists() and time.monotonic() < give_up:
            time.sleep(0.1)
        assert freed.exists()
        staying.page.goto("about:blank")
