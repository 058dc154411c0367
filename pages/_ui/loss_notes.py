"""The notes of every loss that a page draws, not only of the one in its formula box."""

from calib_core import Loss
from calib_core.app.views.comparison import LossComparison
from calib_core.app.views.loss_choice import LossChoice
from calib_core.app.views.mailing_choice import MailingChoice
from calib_core.app.views.panel import View


def reading_notes(view: View, beside_switch: bool = False) -> list[str]:
    """What was decided or doubted in reading each of the view's losses, but for what its reading switch says."""
    if not isinstance(view, LossChoice):
        return []
    own = _unsaid(view, view.chosen.reading_notes) if beside_switch else view.chosen.reading_notes
    return [*([f"In {view.chosen.short_name}: {' '.join(own)}"] if own else []), *_named_notes(_others(view))]


def loss_notes(view: LossChoice) -> list[str]:
    """All notes on the chosen loss, then those on the reading of the others. Each loss takes up one message."""
    own = _unsaid(view, view.chosen.notes)
    return [*([" ".join(own)] if own else []), *_named_notes(_others(view))]


def _unsaid(view: LossChoice, notes: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(note for note in notes if not (view.has_reading_switch and note == view.chosen.convention.sentence))


def _others(view: LossChoice) -> list[Loss]:
    if isinstance(view, MailingChoice):
        return [loss for loss in view.compared if loss.name != view.chosen.name]
    return view.listed_losses if isinstance(view, LossComparison) else []


def _named_notes(losses: list[Loss]) -> list[str]:
    return [f"In {loss.short_name}: {' '.join(loss.reading_notes)}" for loss in losses if loss.reading_notes]
