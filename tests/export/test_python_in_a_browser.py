"""The mathematics under Pyodide, and what a site's app carries of a course."""

import shutil
from importlib.util import find_spec
from pathlib import Path

import pytest

from calib_core.app.course import folder
from calib_core.app.views.exercises import Exercises
from calib_core.cli import main
from calib_core.export.site import building
from calib_core.export.site.python import runtime, sealing
from calib_core.export.site.python.app_files import in_pyodide, workshop
from tests.export.published import write_course

TESTS = Path(__file__).parents[1]
REFERENCE_TESTS = [
    "theory/test_reference.py::test_reference_case",
    "theory/test_reference.py::test_reference_case_as_a_black_box",
    "theory/test_reference.py::test_typed_loss",
    "formula/test_conventions.py::test_reference_case",
    "costs/test_bound.py::test_reference_case",
    "three_classes/test_three_classes.py::test_reference_case",
    "targets/test_abstaining.py::test_reference_case",
    "targets/test_ranking.py::test_reference_case",
    "engine/test_cancellation_and_steps.py::test_reference",
]
# The other tests in those files use libraries that are not there.
IN_PYODIDE = """
import os, pytest, unittest.mock
import calib_core
for name in "hypothesis.strategies matplotlib.path scipy.integrate scipy.optimize scipy.special scipy.stats".split():
    sys.modules[name] = sys.modules[name.partition(".")[0]] = unittest.mock.MagicMock()
os.chdir("/mounted/home")
print(pytest.main(["-q", "-s", "--noconftest", "--assert=plain", "--import-mode=importlib", "-p", "no:faulthandler",
    "-p", "no:cacheprovider", "--tb=short", "--disable-warnings", *{tests}]))
"""


def test_the_reference_files_under_pyodide():
    with workshop() as work:
        for name in ("pytest", "_pytest", "pluggy", "iniconfig", "packaging", "pygments", "py"):
            source = Path(find_spec(name).origin)
            source = source.parent if source.name == "__init__.py" else source
            (shutil.copytree if source.is_dir() else shutil.copy)(source, work / "home" / source.name)
        shutil.copytree(TESTS, work / "home/tests")
        printed = in_pyodide(work, "pass" + IN_PYODIDE.format(tests=[f"tests/{each}" for each in REFERENCE_TESTS]))
    assert printed.split()[-1] in ("0", "ExitCode.OK") and " passed" in printed, printed[-6000:]


def test_an_exercise_marks_alike_without_its_model_answer():
    for exercise in (each for each in Exercises().by_id.values() if not each.is_proof):
        sealed = exercise.without_its_answer()
        assert not sealed.answer and sealed.work_key("solved") == exercise.work_key("solved")
        for text in (exercise.answer, f"0.9*({exercise.answer})", f"{exercise.answer} + 1"):
            assert sealed.mark(text).message == exercise.mark(text).message


@pytest.mark.parametrize("is_private", [True, False])
def test_a_sealed_course_has_only_what_students_may_see(course, tmp_path, is_private):
    (course / "course.toml").write_text('solutions = "withheld"' if is_private else 'notes = "public"')
    slides = "[[slides]]\ntitle = 'A'\nlink = '/exercises?exercise=logistic-series'\ntext = '![](a.png)'\n"
    (course / "decks/mine.toml").write_text(f"{slides}notes = 'Hush. ![](b.png)'\n# A comment.")
    for name in ("a.png", "b.png", "unused.png"):
        (course / name).write_bytes(f"<{name}>".encode())
    sealing.seal(tmp_path / "sealed")
    carried = b"".join(path.read_bytes() for path in (tmp_path / "sealed").iterdir())
    for secret in (b"Hush.", b"<b.png>", b"1/(2k(2k - 1))", b"twice the error of the best", b"2*min(eta, 1 - eta)"):
        assert (secret in carried) != is_private, secret
    assert b"<a.png>" in carried and b"unused" not in carried and b"A comment" not in carried


@pytest.mark.parametrize(
    ("flags", "said"), [([], "without the app: npm is not installed"), (["--no-python"], "Published")]
)
def test_without_npm_the_site_is_built_without_its_app(tmp_path, monkeypatch, capsys, flags, said):
    monkeypatch.setattr(runtime, "user_cache_path", lambda *_, **__: tmp_path / "cache")
    monkeypatch.setenv("PATH", "")
    monkeypatch.setattr(building, "site_files", lambda _, has_an_app: {"index.html": bytes(has_an_app)})
    assert main(["publish", str(tmp_path / "site"), "--course", str(write_course(tmp_path / "course")), *flags]) == 0
    assert said in capsys.readouterr().out and not (tmp_path / "site/app").exists()
    assert (tmp_path / "site/index.html").read_bytes() == b"" and folder.current() == folder.BUILT_IN


def test_a_file_with_another_hash_is_not_used(tmp_path, monkeypatch):
    monkeypatch.setattr(runtime, "user_cache_path", lambda *_, **__: tmp_path)
    monkeypatch.setattr(runtime, "run", lambda *_, cwd: (Path(cwd) / "other.tgz").write_text("other"))
    with pytest.raises(runtime.NoRuntimeError, match="pinned hash"):
        runtime.unpack(tmp_path / "work")
    assert not list(tmp_path.iterdir())
