"""Each visitor has a session of their own, which ends."""

import sys
import time

from tests.browser.driver import PATIENCE_MS, serving


def test_visitors_who_open_one_link_go_their_own_ways(visit):
    first, second = (visit().open(loss="squared", eta=0.9) for _ in range(2))
    figures = first.figures()
    second.type("or type one", "exp(-2*a)")
    assert second.expect_query("loss", "exp(-2*a)").figures() != figures == first.figures()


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
