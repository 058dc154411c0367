"""`calib course new`, `calib course check` and `calib publish`."""

import argparse
import secrets
import shlex
import shutil
import threading
from pathlib import Path

from calib_core._util.errors import InputError
from calib_core.app.course import folder

_BAR = "{desc} {percentage:3.0f}% {bar} {elapsed}, about {remaining} to go"
_IGNORED = "\n# Drafts and stray files.\n_*\n._*\n*~\n*.bak\n.DS_Store\n"


def configure(parser: argparse.ArgumentParser) -> None:
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, run, about in (
        ("new", _new, "start a course from a copy of the built-in one"),
        ("check", _check, "open every link, mark every model answer, and name each mistake"),
    ):
        command = commands.add_parser(name, help=about, description=about)
        command.add_argument("folder", metavar="DIR", type=Path)
        command.set_defaults(run=run)


def configure_publish(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("out", metavar="OUT", type=Path, help="a new folder, or one that this command made")
    # Without a default of its own, it leaves `calib --course DIR publish OUT` its meaning.
    parser.add_argument("--course", metavar="DIR", type=Path, default=argparse.SUPPRESS, help="default: the built-in")
    parser.add_argument("--no-python", action="store_true", help="leave out the app, which runs Python in the browser")
    parser.set_defaults(run=_publish)


def _new(options: argparse.Namespace) -> None:
    target: Path = options.folder.expanduser()
    try:
        if target.exists() and (not target.is_dir() or any(path.name[0] != "." for path in target.iterdir())):
            raise InputError(f"{target} is there already. Name a new or an empty folder.")
        # File by file, since an installed package's own folders may be read-only.
        for source in (path for path in folder.BUILT_IN.rglob("*") if path.is_file()):
            copy = target / source.relative_to(folder.BUILT_IN)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, copy)
        front = target / "course.toml"
        own = front.read_text("utf-8").replace('notes = "public"', 'notes = "private"')
        front.write_text(own.replace('id = "calib"', f'id = "{secrets.token_hex(4)}"'), "utf-8")
        with (target / ".gitignore").open("a", encoding="utf-8") as ignored:
            ignored.write(_IGNORED)
    except OSError as error:
        raise InputError(f"Cannot write {target}: {error.strerror}.") from None
    print(f"Made {target}. Edit its files, and see them with: calib --course {shlex.quote(str(target))}")


def _check(options: argparse.Namespace) -> None:
    with folder.using(options.folder):
        counts = _counts_if_sound()
    listed = (
        f"{count} {name}{'' if count == 1 else 'es' if name[-1] == 's' else 's'}" for name, count in counts.items()
    )
    print(f"No mistakes in {', '.join(listed)}.")


def _counts_if_sound() -> dict[str, int]:
    from calib_core.app.navigation.course_check import check_course

    counts, mistakes, remarks = check_course()
    for remark in remarks:
        print(f"Remark: {remark}")
    if mistakes:
        heading = f"The course has {len(mistakes)} mistake{'s' if mistakes[1:] else ''}."
        raise InputError("\n".join([heading, *map(str, mistakes)]))
    return counts


def _publish(options: argparse.Namespace) -> None:
    from tqdm import tqdm

    from calib_core.export.site import output
    from calib_core.export.site.building import site_files

    out: Path = options.out.expanduser()
    with output.locked(out), folder.using(None):  # The second refuses a bad CALIB_COURSE.
        output.earlier_files(out)  # Refuses before the long wait.
        _counts_if_sound()
        app = {} if options.no_python else _app_if_possible()
        one_at_a_time = threading.Lock()
        with tqdm(total=1000, desc="Computing the figures", bar_format=_BAR, smoothing=0, mininterval=0.5) as bar:

            def advance(share: float) -> None:
                with one_at_a_time:
                    bar.update(max(round(1000 * share) - bar.n, 0))

            files = site_files(advance, bool(app)) | app
        if copy := output.write_site(out, files):
            print(f"The earlier site does not show whether you edited it, so what was replaced is kept in {copy}")
    pages, megabytes = sum(name.endswith(".html") for name in files), sum(map(len, files.values())) / 1e6
    print(f"Published {pages} pages, {megabytes:.0f} MB in all. Open {out / 'index.html'}")
    if app:
        print(f"Its app needs a web server. To try it: python -m http.server -b 127.0.0.1 -d {shlex.quote(str(out))}")


def _app_if_possible() -> dict[str, bytes]:
    from calib_core.export.site.python.app_files import app_files
    from calib_core.export.site.python.runtime import NoRuntimeError

    print("Preparing the app that runs in the browser.", flush=True)
    try:
        return app_files()
    except NoRuntimeError as error:
        print(
            f"The site is built without the app: {error}\nTo add it, install Node.js 20 or later with npm, and publish "
            "again where npm and pip can reach their registries."
        )
        return {}
