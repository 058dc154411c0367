"""Where the package and the app's own files lie."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]
# It has app.py and pages/. A wheel carries them inside the package, and a checkout beside it.
APP = PACKAGE / "_app" if (PACKAGE / "_app").is_dir() else PACKAGE.parent
