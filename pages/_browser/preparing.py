"""Makes the app's files when a site is published. It runs in the Python that the readers will get."""

import json
from html import escape
from importlib.resources import files as files_of
from pathlib import Path
from string import Template
from typing import Any
from urllib.parse import urlencode

from calib_core.app.course.front import read_front
from calib_core.app.navigation.sitemap import PAGES
from calib_core.app.views.decks import read_decks
from calib_core.app.views.exercises import read_exercises
from calib_core.app.views.lessons import read_lessons
from calib_core.export.site.python import packing
from calib_core.figures import assets
from pages._browser.runs import steps_of
from pages._browser.starting import HOME, set_up
from pages._host import in_a_browser as host
from pages._host.tree import st

_SCRIPTS = ("render.js", "python.js", "shell.js")


def _own(name: str) -> str:
    return (Path(__file__).parent / name).read_text("utf-8")


def prepare(out: Path) -> None:
    settings = set_up()
    trees = {path: _first_tree(path) for path in PAGES}
    _first_tree("?loss=exp(-k*a)")  # So that what a typed loss needs is among what has been imported.
    (archives, on_demand), files = packing.archives(HOME), dict[str, bytes]()

    def added(ending: str, content: str | bytes) -> str:
        name, files[name] = packing.named("files", ending, content if isinstance(content, bytes) else content.encode())
        return name

    runtime = {role: [added(f"{role}.zip", content), len(content)] for role, content in archives.items()}
    theme, layout = ((files_of("calib_core.export.site") / name).read_text() for name in ("theme.js", "layout.css"))
    components = host.COMPONENTS.items()
    scripts = (f"{name}: (() => {{{js.replace('export default', 'return')}\n}})()," for name, (js, _) in components)
    script = [assets.player_file("dom.js"), theme, f"const COMPONENTS = {{{''.join(scripts)}}};", *map(_own, _SCRIPTS)]
    style = [layout, _own("app.css").replace("FONT", settings["font"]), *(css for _, (_, css) in components)]
    shared = {"script": added("app.js", "\n".join(script)), "style": added("app.css", "".join(style))}
    worker = {"worker": added("worker.js", _own("worker.js")), "pyodide": settings["pyodide"], "archives": runtime}
    worker["on_demand"] = on_demand
    front, worker["ahead"] = read_front().items[0], {it: added("json", json.dumps(_first_tree(it))) for it in _steps()}
    for path, tree in trees.items():
        data = json.dumps(worker | {"pages": [*PAGES], "tree": tree}, separators=(",", ":")).replace("<", "\\u003c")
        words = {"title": escape(front.title), "course": escape(front.id), "root": "../" if path else "./"}
        html = Template(_own("page.html")).substitute(settings["paths"] | shared | words, data=data)
        files[f"{path}/index.html".lstrip("/")] = html.encode()
    for name, content in files.items():
        (out / name).parent.mkdir(parents=True, exist_ok=True)
        (out / name).write_bytes(content)


def _steps() -> list[str]:
    """The addresses at which the site's other pages lead into the app."""
    parts: dict[str, Any] = {"lesson": read_lessons(), "exercise": read_exercises(), "deck": read_decks()}
    return [f"{key}s?{urlencode({key: each.id})}" for key, part in parts.items() for each in part.items]


def _first_tree(address: str) -> Any:
    posted: list[Any] = []
    st.session_state.clear()
    next(steps_of({"address": address, "folds": {}}, lambda _, content: posted.append(content)), None)
    if "stException" in json.dumps(posted[0]):
        raise RuntimeError(f"The page /{address} cannot be drawn.")
    return posted[0]
