"""The host in a browser's worker, with the same names as `on_streamlit`. `pages/_browser/` starts its runs."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from calib_core._util.values import wording_of
from calib_core.app.views.panel import FramesWanted
from pages._host.tree import st

_KEPT_FRAMES = 48
# Publishing fills it.
PATHS: dict[str, str] = {}
SHEET, HANDOUT = "../sheet.html", "../handouts/{}.html"
# By name, each component's script and style.
COMPONENTS: dict[str, tuple[str, str]] = {}
_frames: dict[object, bytes] = {}


@dataclass
class Run:
    """`request` is from the page, and `post` takes what goes back to it."""

    request: dict[str, Any] = field(default_factory=dict)
    post: Callable[[str, Any], object] = lambda kind, content: None
    later: list[Iterable[object]] = field(default_factory=list)


run = Run()


def has_a_connection() -> bool:
    return False


def component(name: str, js: str, css: str | None = None) -> Callable[..., Any]:
    COMPONENTS[name] = js, css or ""

    def put(key: str = "", data: object = None, width: object = "stretch", **_: object) -> dict[str, Any]:
        st.add("component", name=name, key=key, data=data, width=width)
        return run.request

    return put


def arrival() -> tuple[str, str]:
    path, _, query = run.request["address"].partition("?")
    return path, query


def has_overrun() -> bool:
    return bool(run.request.get("overran"))


def afterwards(steps: Iterable[object]) -> None:
    run.later.append(steps)


def mail(key: str, data: object) -> None:
    run.post("frames" if isinstance(data, bytes) else "slide", data)


def mailing_frames(key: str, wanted: FramesWanted) -> Iterator[None]:
    if not (packed := _frames.pop(name := (wanted, wording_of((wanted,))), None)):
        scenes = []
        for scene in wanted.scenes():
            scenes.append(scene)
            yield
        packed = wanted.packed(scenes)
    _frames[name] = packed
    if len(_frames) > _KEPT_FRAMES:
        del _frames[next(iter(_frames))]
    mail(key, packed)
