"""What each internal is for is tested in the browser: see test_sessions.py, test_state.py and test_own_file.py."""

import re
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

from streamlit import runtime
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.runtime.uploaded_file_manager import UploadedFileRec

from pages._server import internals

ROOT = Path(__file__).parents[2]
USE_THEM_ALL = """
from pages._server import internals
for _ in range(2):
    internals.keep_uploads_in_memory(1), internals.bytes_uploaded(), internals.free_uploads()
    internals.drop_expired_sessions(), internals.drop_runs_that_were_cut_off()
import app
print(True)
"""
RENAME_THEM_ALL = """
import streamlit, starlette.formparsers
del starlette.formparsers.MultiPartParser.spool_max_size, streamlit.runtime.exists
del streamlit.runtime.scriptrunner.get_script_run_ctx, streamlit.runtime.app_session.AppSession.flush_browser_queue
"""


def run(program):
    ended = subprocess.run([sys.executable, "-c", program], cwd=ROOT, capture_output=True, text=True, check=True)
    return ended.stdout, ended.stderr.count("With this version of Streamlit")


def test_this_version_has_every_internal():
    assert run(USE_THEM_ALL) == ("True\n", 0)


def test_without_them_the_app_loads_and_the_host_is_told_once_of_each():
    assert run(RENAME_THEM_ALL + USE_THEM_ALL)[1] == 5


def test_the_files_that_streamlit_holds_are_counted(monkeypatch):
    files = MemoryUploadedFileManager("/upload")
    monkeypatch.setattr(runtime.Runtime, "_instance", SimpleNamespace(uploaded_file_mgr=files))
    for visitor, size in (("one", 30), ("another", 12)):
        files.add_file(visitor, UploadedFileRec("id", "rows.csv", "text/csv", bytes(size)))
    assert internals.bytes_uploaded() == 42
    files.remove_session_files("one")
    assert internals.bytes_uploaded() == 12


def test_no_other_module_imports_from_inside_streamlit():
    inside = re.compile(r"^(from streamlit\b|import streamlit\.)", re.MULTILINE)
    files = [ROOT / "app.py", *(ROOT / "pages").rglob("*.py")]
    assert [file.name for file in files if inside.search(file.read_text("utf-8"))] == []
