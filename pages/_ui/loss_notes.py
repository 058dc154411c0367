"""The notes of every loss that a page draws, not only of the one in its formula box."""

from calib_core import Loss
from calib_core.views.explorer import Explorer
from calib_core.views.loss_choice import LossChoice
from calib_core.views.mailing_choice import MailingChoice
from calib_core.views.panel import View


def reading_notes(view: View) -> list[str]:
    """What was decided or doubted in reading each of the view's losses."""
    return _named_notes([view.chosen, *_others(view)]) if isinstance(view, LossChoice) else []


def loss_notes(view: LossChoice) -> list[str]:
    """All notes on the chosen loss, then those on the reading of the others. Each loss takes up one message."""
    own = [" ".join(view.chosen.notes)] if view.chosen.notes else []
    return [*own, *_named_notes(_others(view))]


def _others(view: LossChoice) -> list[Loss]:
    if isinstance(view, MailingChoice):
        return [loss for loss in view.compared if loss.name != view.chosen.name]
    return view.plain_losses[1:] if isinstance(view, Explorer) else []


def _named_notes(losses: list[Loss]) -> list[str]:
    return [f"In {loss.short_name}: {' '.join(loss.reading_notes)}" for loss in losses if loss.reading_notes]
