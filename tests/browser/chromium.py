"""Finds a Chromium for the browser tests. Run as a script, it installs one, and npm, if they are missing."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from playwright.sync_api import sync_playwright

LIGHT = "chromium-headless-shell"
# Text as wide as the full build sets it, and no optimising or collecting in pages that live for seconds.
LIGHT_FLAGS = [
    "--font-render-hinting=none",
    "--disable-gpu",
    "--js-flags=--no-turbofan --no-maglev --min-semi-space-size=64 --initial-old-space-size=512",
]


def system_browser(first=()):
    """The browser that CALIB_BROWSER names or the PATH holds; None leaves the choice to Playwright."""
    names = (*first, "chromium", "chromium-browser", "google-chrome")
    return os.environ.get("CALIB_BROWSER") or next(filter(None, map(shutil.which, names)), None)


def launch(playwright, is_light=False):
    """The build without windows loads a page in three fifths of the time. Benchmarks use the one that people do."""
    return playwright.chromium.launch(executable_path=system_browser([LIGHT] * is_light), args=LIGHT_FLAGS * is_light)


def install():
    release = Path("/etc/os-release")
    has_apt = release.exists() and "ID=debian" in release.read_text().split() and os.geteuid() == 0
    if not shutil.which("npm"):
        if not has_apt:
            sys.exit("The tests of the published app need Node.js with npm. Install it, and run them again.")
        subprocess.run(["apt-get", "update", "-qq"], check=True)
        subprocess.run(["apt-get", "install", "-y", "-qq", "--no-install-recommends", "nodejs", "npm"], check=True)
    with sync_playwright() as playwright:
        is_there = system_browser() or Path(playwright.chromium.executable_path).exists()
    if is_there and (not has_apt or shutil.which(LIGHT) or os.environ.get("CALIB_BROWSER")):
        return
    if has_apt:
        subprocess.run(["apt-get", "update", "-qq"], check=True)
        subprocess.run(["apt-get", "install", "-y", "-qq", "chromium", LIGHT, "fonts-dejavu-core"], check=True)
    else:
        subprocess.run([sys.executable, "-m", "playwright", "install", "chromium"], check=True)


if __name__ == "__main__":
    install()
