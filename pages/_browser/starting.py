"""The worker's way into Python. Only JSON and bytes cross between the two languages."""

import gc
import json
from collections.abc import Callable, Iterator
from pathlib import Path

from calib_core.export.site.python import sealing
from pages._browser.runs import steps_of
from pages._host import in_a_browser as host

HOME = Path(__file__).parents[2]


def started(post: Callable[[str, object], object]) -> Callable[[str], Iterator[None]]:
    """Gives the function that answers a request."""
    host.PATHS.update(json.loads((HOME / "settings.json").read_text())["paths"])
    sealing.unseal(HOME / "course")
    gc.freeze()

    def posting(kind: str, content: object) -> None:
        post(kind, content if isinstance(content, bytes) else json.dumps(content))

    return lambda request: steps_of(json.loads(request), posting)
