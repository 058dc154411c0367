"""`calib figure`: one of a link's figures as a file for a paper."""

import argparse
from pathlib import Path

from calib_core._util.errors import InputError
from calib_core.app.navigation.sitemap import VIEWS
from calib_core.app.views.addresses import view_at
from calib_core.app.views.panel import Panel, View
from calib_core.cli.common import write_file
from calib_core.export.drawing import Drawing
from calib_core.export.paper import MEDIA_TYPES, figure_file
from calib_core.figures.chart import in_full


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("link", metavar="LINK", help="an address from the app, or its end, such as '/?loss=ramp'")
    parser.add_argument("file", metavar="FILE", type=Path, help="ending in .pdf, .svg, .png or .tex")
    parser.add_argument("--chart", metavar="NAME", help="which figure (default: the first that the link shows)")
    parser.add_argument("--no-marker", action="store_true", help="leave out what only shows where a slider stands")
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> None:
    if (ending := options.file.suffix.lower().removeprefix(".")) not in MEDIA_TYPES:
        raise InputError(f"The file's name must end in {', '.join(f'.{each}' for each in MEDIA_TYPES)}.")
    panels = _panels(view_at(options.link, VIEWS))
    name = options.chart or next(iter(panels), "")
    if name not in panels:
        raise InputError(f"This page has no figure called {name[:40]!r}. It has: {', '.join(panels) or 'none'}.")
    panel = panels[name]
    chart = panel.scene().charts[name]
    chart = chart.unmarked() if options.no_marker else chart
    settings = ", ".join(f"{each.symbol} = {in_full(each.value)}" for each in panel.sliders if "p." not in each.key)
    about = {"title": chart.title, "caption": "; ".join(filter(None, [panel.view.subject, settings]))}
    write_file(options.file, figure_file(Drawing.of(chart.figure() | about), ending))
    others = (
        f" The link's other figures, for --chart: {', '.join(list(panels)[1:])}."
        if not options.chart and len(panels) > 1
        else ""
    )
    print(f"Saved “{chart.title}” as {options.file}.{others}")


def _panels(view: View) -> dict[str, Panel]:
    """By name, each figure that the link shows, and then those on the page's other tabs. The loss comes last."""
    shown = view.slides()[view.slide_number - 1].panel if view.lecture else Panel(view)
    panels: dict[str, Panel] = {}
    for panel in map(Panel.plain, (shown, *(Panel(view.with_key("tab", tab)) for tab in view.options("tab")))):
        panels |= {name: panel for name in sorted(panel.charts, key="loss".__eq__) if name not in panels}
    return panels
