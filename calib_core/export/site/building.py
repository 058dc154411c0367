"""Computes a site's figures on all cores, and puts its files together in memory."""

import math
import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed

from calib_core._util.errors import InputError
from calib_core.app.runtime import pools
from calib_core.app.runtime.progress import budget_for, reporting
from calib_core.app.views.panel import Panel
from calib_core.export.site import document
from calib_core.export.site.figures import SiteFigure, computed
from calib_core.export.site.grids import Allowance, coarse_sliders
from calib_core.export.site.layout import Layout, root_from
from calib_core.export.site.licences import licences

_MOST_WORKERS = 8


class _CancelledError(Exception):
    pass


def site_files(progress: Callable[[float], object] = lambda share: None, has_an_app: bool = False) -> dict[str, bytes]:
    """The present course's site by path, but for its app. Any thread may tell `progress` the share that is done."""
    layout = Layout(has_an_app=has_an_app)
    documents = layout.documents()
    wanted = [(path, each.panel, each.allowance) for path, page in documents.items() for each in page.variants]
    figures = iter(_all_figures(wanted, progress))
    # Without it, GitHub Pages would run the files through Jekyll.
    files = {".nojekyll": b"", "assets/LICENSES.txt": licences().encode(), **dict(document.shared_files().values())}
    for path, page in documents.items():
        own = [next(figures) for _ in page.variants]
        files |= map(document.figure_file, own)
        files[path] = document.in_a_site(page, own, root_from(path), layout.header(path), layout.footer()).encode()
    return files


@pools.PUBLISHING.runs()
def _figure(panel: Panel, allowance: Allowance) -> SiteFigure:
    return computed(panel, allowance, budget_for("Computing").progress)


def _all_figures(
    wanted: Sequence[tuple[str, Panel, Allowance]], progress: Callable[[float], object]
) -> list[SiteFigure]:
    sizes = [math.prod(len(it.stops) for it in coarse_sliders(panel.sliders, most)) for _, panel, most in wanted]
    shares, is_cancelled = [0.0] * len(wanted), threading.Event()

    def compute(at: int) -> SiteFigure:
        def report(share: float, _: str = "") -> None:
            if is_cancelled.is_set():
                raise _CancelledError
            shares[at] = max(shares[at], share)
            progress(sum(share * size for share, size in zip(shares, sizes, strict=True)) / sum(sizes))

        path, panel, allowance = wanted[at]
        try:
            with reporting(report):
                figure = _figure(panel, allowance)
        except InputError as error:
            raise InputError(f"A figure for {path} cannot be drawn. {error}") from None
        report(1.0)
        return figure

    workers = min(os.cpu_count() or 1, _MOST_WORKERS) if pools.configured_size() else 0
    pools.PUBLISHING.open(workers)
    threads = ThreadPoolExecutor(workers or 1)
    try:
        # The largest go first, so that no core is left with one at the end.
        started = {at: threads.submit(compute, at) for at in sorted(range(len(wanted)), key=lambda at: -sizes[at])}
        for future in as_completed(started.values()):
            future.result()
        return [started[at].result() for at in range(len(wanted))]
    finally:
        is_cancelled.set()
        threads.shutdown(cancel_futures=True)
        pools.PUBLISHING.close()
