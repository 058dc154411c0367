"""Fetches Pyodide with npm and the wheels with pip, once, and checks them against their pinned hashes."""

import hashlib
import shutil
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from pathlib import Path

from platformdirs import user_cache_path

from calib_core._util.errors import InputError

PYODIDE = "pyodide-314.0.8"
_PLATFORM = "--python-version 3.14 --platform pyemscripten_2026_0_wasm32 --only-binary :all: --no-deps"
# The SHA-256 of each file, by its package and version.
_PINS = {
    PYODIDE: "9a52704e0ae5b07aaacb8e4fed9f1658e8024694a078695ea45ac79dee4cefcb",
    "contourpy-1.4.0": "fa1b787362a3856e63dd2b89449f6c384d55ee1beb8f94f4bcc871b40f02462c",
    "lark-1.3.1": "c629b661023a014c37da873b4ff58a817398d12635d3bbb2c5a03be7fe5d1e12",
    "linkify_it_py-2.2.3": "6f559c39c0a40dcb935f3b1e98c7ee6c82d9f1fe6da4d17bdc7be6276b1a647f",
    "markdown_it_py-4.4.0": "54aabf22be5c222fb6267aa11bed4c616658c7cee1ba0dc9bd87a1e3258395ad",
    "mdit_py_plugins-0.8.0": "f8a0ef23a46fd7f647512f9df77b66aefeabd9909ac0fa384ccfa5619c06f31d",
    "mdurl-0.1.2": "84008a41e51615a49fc9966191ff91509e3c40b939176e643fd50a5c2196b8f8",
    "mpmath-1.3.0": "a0b2b9fe80bbcd81a6647ff13108738cfb482d481d826cc0e02f5b35e5c88d2c",
    "numpy-2.6.0": "25d2d483a1f15de63ea4a840f2ba0995bcf6e752a51394d67d3460632022a7fc",
    "sympy-1.14.0": "e091cc3e99d2141a0ba2847328f5479b05d94a6635cb96148ccb3f34671bd8f5",
}
_SECONDS_TO_FETCH = 600


class NoRuntimeError(InputError):
    """The site can still be built without its app."""


def unpack(target: Path) -> None:
    """Put Pyodide in target/package, and the wheels' contents in target/home."""
    for name, path in fetched().items():
        if name == PYODIDE:
            with tarfile.open(path) as package:
                package.extractall(target, filter="data")
        else:
            zipfile.ZipFile(path).extractall(target / "home")


def fetched() -> dict[str, Path]:
    cache = user_cache_path("calib", appauthor=False)
    paths = {name: cache / digest for name, digest in _PINS.items()}
    if missing := [name for name, path in paths.items() if not path.is_file() or _hash(path) != path.name]:
        cache.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=cache) as fresh:
            if PYODIDE in missing:
                run("npm", "pack", "--silent", "--fetch-retries=0", PYODIDE.replace("-", "@"), cwd=fresh)
            if wheels := [name.replace("-", "==") for name in missing if name != PYODIDE]:
                run(
                    sys.executable, "-m", "pip", "download", "-q", "--retries=1", *_PLATFORM.split(), *wheels, cwd=fresh
                )
            got = {_hash(path): path for path in Path(fresh).iterdir()}
            for name in missing:
                if _PINS[name] not in got:
                    raise NoRuntimeError(f"What was fetched for {name} does not have its pinned hash.")
                got[_PINS[name]].replace(paths[name])
    return paths


def _hash(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def run(program: str, *arguments: str | Path, cwd: str | Path) -> str:
    """What it prints. Raises NoRuntimeError if it is missing or fails."""
    if not (found := shutil.which(program)):
        raise NoRuntimeError(f"{program} is not installed.")
    name = "pip" if program == sys.executable else program
    try:
        done = subprocess.run(
            [found, *arguments], cwd=cwd, capture_output=True, errors="replace", timeout=_SECONDS_TO_FETCH
        )
    except subprocess.TimeoutExpired:
        raise NoRuntimeError(f"{name} did not finish in time.") from None
    if done.returncode:
        raise NoRuntimeError(f"{name} failed. {done.stderr.strip()[-1500:]}".strip())
    return done.stdout
