"""Controls that the cost page and the training page share."""

from calib_core.app.views.mailing_choice import SAMPLE, MailingChoice
from calib_core.costs.noise_families import FAMILIES
from pages._ui.controls import button, select, text_box
from pages._ui.loss_notes import reading_notes
from pages._ui.loss_picker import loss_list
from pages._ui.messages import note
from pages._ui.reading_switch import reading_switch
from pages._ui.screen import Screen


def compared_losses(screen: Screen[MailingChoice]) -> None:
    loss_list(screen, "Losses", screen.view.compared)


def focus_menu(screen: Screen[MailingChoice], label: str = "Loss in detail") -> None:
    names = {loss.name: loss.short_name for loss in screen.view.compared}
    select(screen, "focus", label, names, screen.view.chosen.name, "content", look="beside")


def noise_menu(screen: Screen[MailingChoice], with_sample: bool = False) -> None:
    options = {name: family.label for name, family in FAMILIES.items()}
    select(screen, "noise", "Noise", options | ({SAMPLE: "your own sample"} if with_sample else {}), width=170)


def shape_boxes(screen: Screen[MailingChoice]) -> None:
    """The parameters of the noise."""
    for key, parameter in screen.view.family.parameters.items():
        text_box(screen, key, parameter.label, short=parameter.name)


def draw_again(screen: Screen[MailingChoice]) -> None:
    button(screen, "draw again", "Draw again")


def show_reading_notes(screen: Screen[MailingChoice]) -> None:
    reading_switch(screen)
    for remark in reading_notes(screen.view, beside_switch=True):
        note(remark)
