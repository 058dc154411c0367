"""The page for three classes: where on the triangle does a loss stop being calibrated?"""

from calib_core.app.views.classes import TAB_NAMES, Classes, verdict_of
from calib_core.app.views.wording.three_classes import RULE_NAMES
from calib_core.three_classes.rules import RULES
from pages._host import st
from pages._ui.controls import button, select, tabs
from pages._ui.lecture import lecture_view
from pages._ui.live import live_panel
from pages._ui.loss_picker import loss_picker, own_parameter_boxes
from pages._ui.messages import plain
from pages._ui.screen import Screen
from pages._ui.share import share_menu
from pages._ui.shell import heading, opened


def show(screen: Screen[Classes]) -> None:
    if lecture_view(screen):
        return
    view = screen.view
    is_one_rule = view.tab != "rules"
    hint = "Drag the point in the triangle." if is_one_rule else "The same loss, made a loss for three in five ways."
    heading("Is it still calibrated with three classes?", hint)
    with loss_picker(screen):
        own_parameter_boxes(screen)
    with st.container(horizontal=True, vertical_alignment="center"):
        tabs(screen, TAB_NAMES)
        if is_one_rule:
            select(screen, "rule", "Rule", RULE_NAMES, width="content", look="beside")
            credit = ", of Crammer and Singer" if view.rule == "max" else ""
            st.markdown(f"${RULES[view.rule].equation}${credit}", width="content")
    with st.container():
        screen.show_notes()
    send_frames = live_panel(screen)
    if is_one_rule and (why := opened("Why this verdict?")):
        with why:
            _why(screen)
    if about := opened("The five rules"):
        with about:
            _rules()
    share_menu(screen)
    send_frames()


def _why(screen: Screen[Classes]) -> None:
    verdict = verdict_of(screen.view.chosen, screen.view.rule)
    plain(verdict.reason)
    plain("On a dashed line two classes are equally likely. Both are right there, so H is that of the third.")
    if witness := verdict.witness:
        place = ", ".join(f"{each:.4g}" for each in witness.p)
        button(screen, "move p1 p2", f"Jump to the witness, p = ({place})", f"{witness.p[0]!r} {witness.p[1]!r}")


def _rules() -> None:
    st.markdown("The label is $y$, the three scores are $v$, and the prediction is the class with the top score.")
    rows = (f"| {RULE_NAMES[name]} | ${rule.latex}$ | {rule.with_hinge} |" for name, rule in RULES.items())
    st.markdown("\n".join(["| rule | $L(y, v)$ | with the hinge |", "|---|---|---|", *rows]))
    st.markdown("With the logistic loss, softmax is cross-entropy.")
