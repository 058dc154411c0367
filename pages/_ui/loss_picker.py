"""Pick a loss or type one, and see what was understood."""

from calib_core import Loss
from calib_core._util.errors import UnboundedError
from calib_core.app.views.comparison import LossComparison
from calib_core.app.views.course_losses import usable_losses
from calib_core.app.views.explorer import Explorer
from calib_core.app.views.loss_choice import FORMULA_BOXES, LossChoice, ThresholdChoice
from calib_core.losses.catalog import IN_GROUPS
from pages._host import Block, st
from pages._ui.controls import button, name_list, problem, select, switch, text_box, view_link
from pages._ui.dispatcher import Width
from pages._ui.loss_notes import loss_notes
from pages._ui.messages import make_room, note
from pages._ui.reading_switch import reading_switch
from pages._ui.screen import Screen

_HELP = (
    "In the margin a, or in a label y and a score t or probability p. Other letters become sliders. "
    "You can paste LaTeX, or a whole Python function or class. Shift+Enter starts a new line."
)


def loss_picker(screen: Screen[LossChoice], shown: Loss | None = None, share: float = 0.22) -> Block:
    """One row of controls, with `shown` typeset. Returns a container, `share` of the row, for the page's own."""
    is_code = "\n" in screen.view.loss.strip()  # It needs a wide box, and its formula a row to itself.
    box = 0.82 - share if is_code else 0.26
    menu, boxes, typeset, spare = st.columns([0.17, box, 0.83 - share - box, share], vertical_alignment="bottom")
    with menu:
        _catalogue_menu(screen, "stretch")
    with boxes.container(horizontal=True, key="formula-boxes"):
        _formula_boxes(screen)
    with st.container():
        (st if is_code else typeset).container(key="understood").latex((shown or screen.view.chosen).latex)
        loss_problem(screen)
        reading_switch(screen)
        for remark in loss_notes(screen.view):
            note(remark)
    return spare.container(horizontal=True, horizontal_alignment="right", vertical_alignment="center")


def loss_boxes(screen: Screen[LossChoice]) -> None:
    """The menu and the formula alone, for a row of other controls."""
    _catalogue_menu(screen, 190)
    _formula_boxes(screen)


def loss_problem(screen: Screen[LossChoice]) -> None:
    if _is_refused(screen):
        problem(screen, *FORMULA_BOXES)
        refusal = screen.visit.refusal("formula")
        if refusal and UnboundedError.REMEDY in refusal.message:
            _offer_bound(screen, refusal.action.value)
        make_room()


def _offer_bound(screen: Screen[LossChoice], formula: str) -> None:
    if isinstance(screen.view, Explorer):
        button(screen, "bound the formula", "Allow only scores up to B", formula, look="primary")
    else:
        view_link(screen, Explorer(loss=formula, neg=screen.view.neg, bounded=True), "Explore it with bounded scores →")


def _is_refused(screen: Screen[LossChoice]) -> bool:
    return any(map(screen.visit.refusal, FORMULA_BOXES))


def _catalogue_menu(screen: Screen[LossChoice], width: Width) -> None:
    # A refused formula stays in its box, beside the last good figures. Any name can then be picked to replace it.
    view = screen.view
    picked = "" if _is_refused(screen) else view.chosen.name if view.chosen.entry else view.course_name
    groups = _groups(view)
    options = {name: name for name in groups} | {"": "your formula"}
    select(screen, "pick", "Pick a loss", options, picked, width, groups=groups)


def _groups(view: LossChoice) -> dict[str, str]:
    """Each name on offer, with its heading."""
    own = {each.name: "This course" for each in usable_losses(view.named).items}
    return own | {entry.name: entry.group for entry in IN_GROUPS}


def _formula_boxes(screen: Screen[LossChoice]) -> None:
    label = "L(+1, t)" if screen.view.neg else "or type one"
    text_box(screen, "formula", label, short="", help=_HELP, explained_apart=True, takes_lines=True)
    if screen.view.neg:
        text_box(screen, "negative side", "L(−1, t)", short="", explained_apart=True, takes_lines=True)


def loss_list(screen: Screen[LossComparison], label: str, losses: list[Loss]) -> None:
    """Several losses, each picked from the catalogue or typed."""
    chosen = {loss.typed.text if loss.typed and loss.typed.bound else loss.name: loss.short_name for loss in losses}
    name_list(screen, screen.view.LIST, label, chosen, list(_groups(screen.view)), "Pick a loss, or type a formula")


def weight_switch(screen: Screen[ThresholdChoice], forced: bool = False) -> None:
    explained = "Multiplies L(+1, t) by 2(1 − γ) and L(−1, t) by 2γ. It changes nothing at γ = ½."
    switch(screen, "weighted", "Weight by cost", screen.view.weighted or forced, explained, disabled=forced)


def own_parameter_boxes(screen: Screen[LossChoice]) -> None:
    """For a page on which each new value takes too long for a slider."""
    with st.container(horizontal=True, horizontal_alignment="right", key="parameters"):
        for name in screen.view.chosen.params:
            text_box(screen, f"p.{name}", f"Parameter {name}", width="content")


def parameter_boxes(screen: Screen[LossComparison]) -> None:
    """A row with the parameters of the listed losses, which have no sliders."""
    with st.container(horizontal=True, key="parameters"):
        for key, name, loss in screen.view.parameter_keys():
            text_box(screen, key, f"{name} in {loss.short_name}", width="content")
