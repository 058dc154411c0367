"""The worker's way into Python. Only JSON and bytes cross between the two languages."""

import gc
import json
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from calib_core.export.site.python import sealing
from pages._browser.runs import steps_of
from pages._host import in_a_browser as host

HOME = Path(__file__).parents[2]


def set_up() -> dict[str, Any]:
    """Take on the course and the paths that publishing has left. Gives its settings."""
    settings: dict[str, Any] = json.loads((HOME / "settings.json").read_text())
    host.PATHS.update(settings["paths"])
    sealing.unseal(HOME / "course")
    return settings


def started(post: Callable[[str, object], object]) -> Callable[[str], Iterator[None]]:
    """Gives the function that answers a request."""
    set_up()
    gc.freeze()

    def posting(kind: str, content: object) -> None:
        post(kind, content if isinstance(content, bytes) else json.dumps(content))

    return lambda request: steps_of(json.loads(request), posting)
