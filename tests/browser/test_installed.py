"""The wheel, installed away from the checkout."""

import json
import re
import subprocess
import sys
import tomllib
from urllib.parse import urlsplit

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


def test_a_base_path_that_is_named_like_a_page(visit, monkeypatch):
    monkeypatch.setenv("STREAMLIT_SERVER_BASE_URL_PATH", "costs")
    with serving(base="/costs") as address:
        user = visit(address)
        for path, title in (("/", "Is this loss calibrated?"), ("/costs", "Who should")):
            expect(user.open(path).page.locator("h1")).to_contain_text(title)
        user.page.goto("about:blank")
        check = json.loads(re.search(r"HEALTHCHECK.*?CMD (.*?)\n", (ROOT / "Dockerfile").read_text(), re.DOTALL)[1])
        subprocess.run([sys.executable, "-c", check[2].replace("8501", str(urlsplit(address).port))], check=True)
