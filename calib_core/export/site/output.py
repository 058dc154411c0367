"""Puts a site's files in a folder, without harm to an earlier site or to anything that Calib did not write."""

import hashlib
import json
import os
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from calib_core._util.errors import InputError

# Lists the files that Calib wrote, with their hashes. Only a folder that has it is written to again.
LIST = ".calib-site.json"
_STAGE, _LOCK = ".calib-new", ".calib-lock"
_NOT_CONTENT = {_STAGE, _LOCK, ".git", ".gitignore", ".gitkeep", ".DS_Store", "Thumbs.db", "desktop.ini"}
# For each file, the hashes that it may have: two while it is being replaced, and none in a list of format 1.
Hashes = dict[str, list[str]]


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Refuses while another run publishes there. The system ends the lock with its process."""
    is_new, lock = not folder.exists(), FileLock(folder / _LOCK)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise InputError(f"Another calib publish is writing to {folder}. Wait until it has ended.") from None
    except OSError as error:
        earlier_files(folder)
        raise InputError(f"Cannot write the site to {folder}: {error.strerror}.") from None
    try:
        yield
    finally:
        with suppress(OSError):  # Windows removes it on release.
            (folder / _LOCK).unlink()
        lock.release()
        with suppress(OSError):
            if is_new:
                folder.rmdir()


def earlier_files(folder: Path) -> Hashes:
    """What the last build wrote there. Raises InputError unless the folder is new, empty or such a site, unedited."""
    try:
        if not os.path.lexists(folder) or {path.name for path in folder.iterdir()} <= _NOT_CONTENT:
            return {}
        listed = json.loads((folder / LIST).read_text("utf-8"))
        earlier = {str(name): list(dict(listed.get("hashes", {})).get(name, ())) for name in listed["files"]}
        present = ((name, _present(folder, name)) for name, hashes in earlier.items() if hashes)
        edited = [name for name, content in present if content is not None and _hash(content) not in earlier[name]]
    except NotADirectoryError:
        raise InputError(f"{folder} is a file. Name a folder for the site.") from None
    except (FileNotFoundError, ValueError, KeyError, TypeError, AttributeError):
        raise InputError(
            f"{folder} holds files that calib publish did not make, so it is left alone. Name a new folder."
        ) from None
    except OSError as error:
        raise InputError(f"Cannot read {folder}: {error.strerror}.") from None
    if edited:
        raise InputError(
            f"These files in {folder} were edited after they were published, so it is left alone: {', '.join(edited)}. "
            "Move them away or delete them, and publish again."
        )
    return earlier


def write_site(folder: Path, files: Mapping[str, bytes]) -> Path | None:
    """Files that others have added, such as .git or CNAME, stay. Returns the copy of a site without hashes, if any.

    Everything is written aside first. Then it is moved in, pages last, and only then is anything old removed. Scripts
    and frames are named after their content, so every page has all that it needs at every moment.
    """
    earlier, stage = earlier_files(folder), folder / _STAGE
    for name in files:
        if (name not in earlier and os.path.lexists(folder / name)) or not _is_inside(folder, name):
            raise InputError(f"{folder / name} was not made by calib publish, so it is left alone. Move it away.")
    hashes = {name: [_hash(content)] for name, content in files.items()}
    try:
        if not earlier:
            _write_list(folder, {})
        for name, content in files.items():
            _write(stage / name, content)
        copy = _copy_of_unknown(folder, [name for name in earlier if not earlier[name]], files)
        _write_list(folder, hashes | {name: old and old + hashes.get(name, []) for name, old in earlier.items()})
        for name in sorted(files, key=lambda name: (name.endswith(".html"), name == "index.html")):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (stage / name).replace(folder / name)
        for name in earlier.keys() - files.keys():
            _remove(folder, name)
        _write_list(folder, hashes)
    except OSError as error:
        raise InputError(f"Cannot write the site to {folder}: {error.strerror}.") from None
    finally:
        shutil.rmtree(stage, ignore_errors=True)
    return copy


def _hash(content: bytes) -> str:
    """Git on Windows changes line endings, which is no edit."""
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()


def _present(folder: Path, name: str) -> bytes | None:
    return (folder / name).read_bytes() if _is_inside(folder, name) and (folder / name).is_file() else None


def _write(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)


def _copy_of_unknown(folder: Path, names: list[str], files: Mapping[str, bytes]) -> Path | None:
    """Keeps, beside the site, those of these files that are about to be lost. A script's name shows it unedited."""
    copy, site = None, folder.resolve()
    for name in names:
        content = _present(folder, name)
        if content is not None and content != files.get(name) and _hash(content)[:12] not in name:
            copy = copy or Path(tempfile.mkdtemp(prefix=f"_{site.name}-replaced-", dir=site.parent))
            _write(copy / name, content)
    return copy


def _is_inside(folder: Path, name: str) -> bool:
    return (folder / name).parent.resolve().is_relative_to(folder.resolve())


def _write_list(folder: Path, hashes: Hashes) -> None:
    fresh = folder / _STAGE / LIST
    fresh.parent.mkdir(parents=True, exist_ok=True)
    fresh.write_text(
        json.dumps({"format": 2, "files": sorted(hashes), "hashes": hashes}, indent=0, sort_keys=True), "utf-8"
    )
    fresh.replace(folder / LIST)


def _remove(folder: Path, name: str) -> None:
    if _is_inside(folder, name):
        (folder / name).unlink(missing_ok=True)
        with suppress(OSError):  # It still has other files.
            (folder / name).parent.rmdir()
