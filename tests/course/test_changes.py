import shutil

import pytest

from calib_core.course import changes, folder
from calib_core.course.front import read_front
from calib_core.views.lessons import read_lessons


@pytest.fixture
def course(tmp_path):
    with folder.using(shutil.copytree(folder.BUILT_IN, tmp_path / "course")):
        yield folder.current()


@pytest.mark.parametrize(
    ("edit", "matters"),
    [
        (lambda course: (course / "course.toml").write_text('title = "Mine"'), True),
        (lambda course: (course / "course.toml").unlink(), True),
        (lambda course: (course / "lessons/99-late.md").touch(), True),
        (lambda course: next(course.glob("lessons/*.md")).unlink(), True),
        (lambda course: (course / "course.toml").touch(), False),
        (lambda course: (course / "exercises.toml").unlink(), False),
    ],
)
def test_only_a_change_of_what_was_read_counts(course, edit, matters):
    with changes.watching() as seen:
        read_lessons()
    edit(course)
    assert changes.is_unchanged(seen) != matters


def test_work_that_saw_a_file_in_the_middle_of_being_saved_is_outdated(course):
    file = course / "course.toml"
    whole = file.read_bytes()
    with changes.watching() as seen:
        read_front()
        file.write_bytes(b"")
        read_front()
        file.write_bytes(whole)
    assert not changes.is_unchanged(seen)
