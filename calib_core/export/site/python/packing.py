"""The archives that a reader's browser fetches. A module that every start imports is packed compiled."""

import hashlib
import io
import marshal
import re
import sys
import zipfile
from collections import defaultdict
from collections.abc import Iterable
from importlib.util import MAGIC_NUMBER
from pathlib import Path

_LARGE = ("sympy", "mpmath")
_NEVER_RUN = re.compile(
    r"(^|/)(tests|__pycache__|[^/]*\.dist-info)/|\.(pyi|pxd|a|h|c|pc|ini|typed|csv|gz)$|^calib_core/cli/"
    r"|^numpy/(f2py|fft|testing|_pyinstaller|_core/include|random/_examples)/"
    r"|^encodings/(?!__init__|aliases|ascii|latin_1|utf_|cp437|idna|punycode|\w*escape)"
)


def named(folder: str, ending: str, content: bytes) -> tuple[str, bytes]:
    """The name follows the content, so no browser shows a new page with an old script."""
    return f"{folder}/{hashlib.sha256(content).hexdigest()[:12]}.{ending}", content


def archives(home: Path) -> tuple[dict[str, bytes], dict[str, str]]:
    """By role, the archives of the standard library and of all in `home`; and the role of each package that can wait.

    A start needs "stdlib" and "main". It goes by what has been imported so far.
    """
    imported = {getattr(module, "__file__", None) for module in list(sys.modules.values())}
    roles, on_demand = defaultdict(list), {name: name for name in _LARGE}
    for path in sorted(path for path in home.rglob("*") if path.is_file()):
        name = path.relative_to(home).as_posix()
        roles[on_demand.get(name.partition("/")[0], "main")].append((name, path.read_bytes(), str(path) in imported))
    with zipfile.ZipFile(own := next(each for each in sys.path if each.endswith(".zip"))) as stdlib:
        for name in stdlib.namelist():
            if (top := name.partition("/")[0].removesuffix(".py")) not in sys.modules:
                on_demand[top] = "rest"
            roles[on_demand.get(top, "stdlib")].append((name, stdlib.read(name), f"{own}/{name}" in imported))
    return {
        role: _zipped(it for it in files if not _NEVER_RUN.search(it[0])) for role, files in roles.items()
    }, on_demand


def _zipped(files: Iterable[tuple[str, bytes, bool]]) -> bytes:
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, content, is_compiled in files:
            if is_compiled and name.endswith(".py"):
                code = compile(content, name, "exec", dont_inherit=True, optimize=2)
                name, content = f"{name}c", MAGIC_NUMBER + bytes(12) + marshal.dumps(code)
            # With no date, the same content gives the same archive.
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return file.getvalue()
