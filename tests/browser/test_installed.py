"""The wheel, installed away from the checkout."""

import subprocess
import sys
import tomllib

from packaging.requirements import Requirement
from playwright.sync_api import expect

from tests.browser.driver import ROOT, serving


def test_requirements_pin_what_the_project_asks_for():
    wanted = map(Requirement, tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"])
    pins = dict(line.split("==") for line in (ROOT / "requirements.txt").read_text().splitlines() if line[0] != "#")
    assert {need.name: pins[need.name] in need.specifier for need in wanted} == dict.fromkeys(pins, True)


def test_installed_command_starts_the_app(visit, tmp_path, monkeypatch):
    target = tmp_path / "site"
    subprocess.run([sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--target", target, ROOT], check=True)
    assert {path.name for path in target.iterdir() if "dist-info" not in path.name} == {"bin", "calib_core"}
    monkeypatch.setenv("PYTHONPATH", str(target))
    with serving([sys.executable, target / "bin" / "calib", "--no-browser", "--port", "{port}"], tmp_path) as address:
        user = visit(address).open(loss="squared")
        expect(user.readout("gap")).to_have_text("0.25")
        # The settings travel with the package: they hide this button.
        assert user.page.get_by_test_id("stAppDeployButton").count() == 0
        user.page.goto("about:blank")
