"""The `calib` command."""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from contextlib import nullcontext
from typing import Any, NoReturn

from calib_core._util.errors import InputError
from calib_core.app.course import folder
from calib_core.cli import course, figure, report, serve, train


class _Once(argparse.Action):
    """Stores a value. By default, a second would silently replace the first."""

    is_given = False

    def __call__(self, parser: argparse.ArgumentParser, options: argparse.Namespace, value: Any, *_: Any) -> None:
        if self.is_given:
            parser.error(f"{self.option_strings[0]} is given twice; give it once")
        self.is_given = True
        setattr(options, self.dest, value)


class _Arguments(argparse.ArgumentParser):
    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        self.register("action", None, _Once)

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message} (see {self.prog} --help)")

    def _parse_optional(self, text: str):  # type: ignore[no-untyped-def]
        """A formula may start with a minus sign, as -log(sigmoid(a)) does; our options have two."""
        return None if text != "-h" and not text.startswith("--") else super()._parse_optional(text)


def main(arguments: Sequence[str] | None = None) -> int:
    parser = _Arguments(prog="calib", description="Explore surrogate losses. With no command, start the app.")
    serve.configure(parser)
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    report.configure(commands.add_parser("report", help="print a loss's verdict, and its table of ν and ψ"))
    train.configure(commands.add_parser("train", help="fit a cost-sensitive linear classifier to a table"))
    figure.configure(commands.add_parser("figure", help="save one of a link's figures for a paper"))
    course.configure(commands.add_parser("course", help="start a course of your own, or check one"))
    course.configure_publish(commands.add_parser("publish", help="turn a course into a site that needs no server"))
    for stream in (sys.stdout, sys.stderr):
        # A redirected stream on Windows would otherwise fail on the first Greek letter.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8")
    try:
        try:
            options = parser.parse_args(arguments)
            with folder.using(options.course) if options.course else nullcontext():
                options.run(options)
        finally:
            sys.stdout.flush()
    except BrokenPipeError:
        # Its reader has seen enough, as `head` does. Python flushes once more as it ends, and must find somewhere to.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except KeyboardInterrupt:
        print("calib: Stopped.", file=sys.stderr)
        return 130
    except InputError as error:
        print(f"calib: {error}", *filter(None, [error.pointer]), sep="\n", file=sys.stderr)
        return 2
    return 0
