"""Installs the wheel with the newest allowed versions, and runs the tests that need no browser, plus one page."""

import shutil
import subprocess
import sys
import tempfile
import tomllib
import venv
from pathlib import Path

ROOT = Path(__file__).parents[1]
TOOLS = ("hypothesis", "ipykernel", "nbclient", "nbformat", "openpyxl", "playwright", "pytest", "pytest-xdist")
# What the tests read besides the package. The app's pages come from the wheel too.
BESIDE = ("tests", "docs", "examples", "README.md", "CHANGELOG.md", "pyproject.toml", "requirements.txt")
ONE_PAGE = "tests/browser/test_paper.py::test_the_derivation_follows_the_loss_and_is_copied_as_latex"


def main(arguments):
    pinned = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["optional-dependencies"]["dev"]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        venv.create(folder / "env", with_pip=True)
        python = folder / "env/bin/python"
        subprocess.run([python, "-m", "pip", "wheel", "-q", "--no-deps", "-w", folder, ROOT], check=True)
        tools = [each for each in pinned if each.partition("==")[0] in TOOLS]
        subprocess.run(
            [python, "-m", "pip", "install", "-q", f"{next(folder.glob('*.whl'))}[notebook]", *tools], check=True
        )
        subprocess.run([python, "-m", "pip", "list", "--format=freeze"], check=True)
        for each in BESIDE:
            (shutil.copytree if (ROOT / each).is_dir() else shutil.copy)(ROOT / each, folder / each)
        shutil.copytree(next(folder.glob("env/lib/*/site-packages/calib_core/_app")), folder, dirs_exist_ok=True)
        runs = (["--numprocesses", "2", "--ignore", "tests/browser", *arguments], [ONE_PAGE])
        return max(subprocess.run([python, "-m", "pytest", "-q", *each], cwd=folder).returncode for each in runs)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
