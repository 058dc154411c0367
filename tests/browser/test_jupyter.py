"""The live panel and the results' displays, in JupyterLab."""

import json
import os
import subprocess
import sys
import time
import urllib.request

import nbformat
import pytest
from playwright.sync_api import expect

from tests.browser.driver import Visitor, free_port
from tests.browser.files import download

CELLS = [
    'import calib_core as cc\npanel = cc.explore("squared")\npanel',
    'print("state", panel.values["eta"], panel.link)\npanel.update(loss="exp(-a)", eta=0.8)',
    'cc.calibrate(cc.Loss.parse("exp(-k*a)"))',
]


@pytest.fixture
def lab(tmp_path, browser):
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(cell) for cell in CELLS])
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
    nbformat.write(notebook, tmp_path / "try.ipynb")
    settings = tmp_path / "config" / "lab" / "user-settings" / "@jupyterlab" / "apputils-extension"
    settings.mkdir(parents=True)
    (settings / "notification.jupyterlab-settings").write_text(json.dumps({"fetchNews": "false"}))
    port, token = free_port(), "test"
    options = ["--no-browser", "--allow-root", "--ip=127.0.0.1", f"--port={port}", f"--IdentityProvider.token={token}"]
    options += [
        "--LabApp.extension_manager=readonly",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    ]
    own = {name: str(tmp_path / "config") for name in ("JUPYTER_CONFIG_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")}
    command = [sys.executable, "-m", "jupyterlab", *options]
    server = subprocess.Popen(command, cwd=tmp_path, env=os.environ | own, stderr=subprocess.DEVNULL)
    user = Visitor(browser, f"http://127.0.0.1:{port}", height=1000)
    try:
        for _ in range(600):
            try:
                urllib.request.urlopen(f"{user.address}/api", timeout=2).close()
                break
            except OSError:
                time.sleep(0.1)
        user.page.goto(f"{user.address}/doc/tree/try.ipynb?token={token}")
        user.page.get_by_role("button", name="(ipykernel) | Idle").wait_for()
        yield user
    finally:
        user.context.close()
        server.terminate()
        server.wait()


def run_cell(user, index):
    user.page.locator(".jp-Notebook .jp-Cell .cm-content").nth(index).click()
    user.page.keyboard.press("Control+Enter")


def test_the_panel_moves_and_python_follows(lab):
    run_cell(lab, 0)
    expect(lab.panel).to_have_attribute("data-live", "eta t gamma")
    assert lab.number("gap") == 0.25
    before = lab.drawn("risk")
    lab.hold("eta", 0.75, 0.9)
    expect(lab.readout("gap")).to_have_text("0.64")
    assert lab.drawn("risk") != before
    lab.page.mouse.up()
    lab.enter("gamma", "7")
    expect(lab.page.get_by_text("γ = 7 was not applied")).to_be_visible()
    lab.page.get_by_label("Download The gap H").click()
    assert download(lab, lab.page.get_by_role("button", name="PDF").click).read_bytes().startswith(b"%PDF")
    assert lab.page.evaluate("window.Plotly") is None

    run_cell(lab, 1)
    expect(lab.page.get_by_text("state 0.9 /?loss=squared&eta=0.9")).to_be_visible()
    expect(lab.readout("gap")).to_have_text("0.2")

    run_cell(lab, 2)
    output = lab.page.locator(".jp-RenderedMarkdown", has_text="Calibrated")
    expect(output.locator("mjx-container")).to_be_visible()
    expect(output.locator("table tr")).to_have_count(3)
