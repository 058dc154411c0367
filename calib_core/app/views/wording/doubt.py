"""What every page says in place of its claims when a loss's curves cannot be trusted."""

from collections.abc import Sequence

from calib_core.figures.scene import Tone
from calib_core.losses.loss import Loss
from calib_core.theory.verdict import unresolved


def undecided(losses: Sequence[Loss]) -> tuple[str, Tone] | None:
    """The headline and tone that name those of `losses` whose curves cannot be trusted, and why; else None.

    A page draws `Scene(charts, *(undecided(losses) or its_own_headline()))`.
    """
    names: dict[str, list[str]] = {}
    for loss in losses:
        if reason := unresolved(loss):
            names.setdefault(reason, []).append(loss.short_name)
    sentences = (
        f"The curves of {' and of '.join(group)} are undecided, so do not trust them. {reason}"
        for reason, group in names.items()
    )
    return (" ".join(sentences), "doubt") if names else None


def captioned(subject: str, losses: Sequence[Loss]) -> str:
    """An exported figure's caption: `subject`, after a warning if any of `losses` is undecided.

    The figure leaves the page without its headline. `captioned("loss: hinge", [hinge])` is "loss: hinge".
    """
    return f"Undecided: do not trust these curves; {subject}" if undecided(losses) else subject
