"""The files of a site's app/ folder."""

import json
import shutil
import sysconfig
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from calib_core._util import special
from calib_core._util.places import APP, PACKAGE
from calib_core.export.site.document import shared_files
from calib_core.export.site.python import runtime, sealing
from calib_core.export.site.python.packing import named
from calib_core.figures import katex

_OF_PYODIDE = ("pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm", "pyodide-lock.json")
_PYODIDE_NOTICE = f"""{runtime.PYODIDE}, unchanged
It is under the Mozilla Public License 2.0, https://mozilla.org/MPL/2.0/. Its source, with the licences of what it is
built from, is at https://github.com/pyodide/pyodide. Python's licence is at https://docs.python.org/3/license.html.
"""
_PREPARING = "import pathlib, pages._browser.preparing as it; it.prepare(pathlib.Path('/mounted/out'))"


@contextmanager
def workshop() -> Iterator[Path]:
    """A folder with Pyodide, and with all that is to run in it. Raises NoRuntimeError without npm or a network."""
    with tempfile.TemporaryDirectory() as name:
        runtime.unpack(work := Path(name))
        for source in (PACKAGE, APP / "pages"):
            left_out = shutil.ignore_patterns("__pycache__", "_app", "built_in", "_server", "own_file")
            shutil.copytree(source, work / "home" / source.name, ignore=left_out, copy_function=shutil.copyfile)
        (work / "home/calib_core/_util" / special.NAMES_FILE).write_text(" ".join(sorted(special.NAMES)))
        yield work


def in_pyodide(work: Path, code: str) -> str:
    """What this Python prints there."""
    return runtime.run("node", Path(__file__).with_name("in_node.mjs"), code, cwd=work)


def app_files() -> dict[str, bytes]:
    """By their paths in the site."""
    paths = {role: f"../{shared_files()[role][0]}" for role in ("plotly", "katex", "typography")}
    font, files = named("files", "woff2", katex.text_font()), dict[str, bytes]()
    with workshop() as work:
        settings = {
            "paths": paths,
            "font": Path(font[0]).name,
            "pyodide": f"{runtime.PYODIDE}/",
        }
        (work / "home/settings.json").write_text(json.dumps(settings))
        sealing.seal(work / "home/course")
        files["LICENSES.txt"] = _licences(work / "home").encode()
        in_pyodide(work, _PREPARING)
        made = (path for path in (work / "out").rglob("*") if path.is_file())
        files |= {path.relative_to(work / "out").as_posix(): path.read_bytes() for path in made}
        files |= {f"{runtime.PYODIDE}/{name}": (work / "package" / name).read_bytes() for name in _OF_PYODIDE}
    return {f"app/{name}": content for name, content in (*files.items(), font)}


def _licences(home: Path) -> str:
    found = sorted(path for path in home.glob("*.dist-info/**/*") if path.is_file() and _is_a_licence(path))
    texts = [f"{path.relative_to(home).as_posix()}\n\n{path.read_text('utf-8', 'replace')}" for path in found]
    python = [path.read_text("utf-8") for path in Path(sysconfig.get_path("stdlib")).glob("LICENSE.txt")]
    return f"\n{'=' * 79}\n\n".join([_PYODIDE_NOTICE, *python, *texts])


def _is_a_licence(path: Path) -> bool:
    return "licenses" in path.parts or path.name.upper().startswith(("LICEN", "COPYING"))
