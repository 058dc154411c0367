"""The losses that a course names, and which of them can be drawn."""

from calib_core._util.errors import InputError
from calib_core.app.course.folder import Contents, Mistake, joined
from calib_core.app.course.front import FILE, NamedLoss, Names
from calib_core.app.runtime.pools import PICTURES
from calib_core.app.views.loss_choice import drawable_loss


def usable_losses(names: Names) -> Contents[NamedLoss]:
    """Those that can be drawn, and a mistake for each of the others.

    >>> usable_losses((NamedLoss("slope", "1 - a", 4),)).mistakes[0].line
    4
    """
    return joined(_tried(each, each.line) for each in names)


@PICTURES.runs(remember=64)
def _tried(named: NamedLoss, line: int) -> Contents[NamedLoss]:
    try:
        drawable_loss(named.formula, "", ())
    except InputError as error:
        return Contents(mistakes=(Mistake(FILE, line, f"About {named.name}: {error}"),))
    return Contents((named,))
