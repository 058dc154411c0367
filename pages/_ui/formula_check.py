"""Check a typed formula for C*, H or ψ against the explorer's loss."""

import streamlit as st

from calib_core import InputError
from calib_core.answers import QUANTITIES, Quantity
from calib_core.views.explorer import Explorer
from calib_core.views.formula_check import FormulaCheck
from calib_core.views.panel import Panel
from calib_core.views.state import MAX_TEXT
from pages._ui.live import live_panel
from pages._ui.messages import refusal
from pages._ui.url import Link

_HELP = "It may use the loss's parameters, and `gamma` for the threshold. LaTeX and NumPy spellings work too."


def typing_hint(quantity: Quantity) -> str:
    symbol, spellings = quantity.argument
    typed = "" if symbol in spellings else f" ({' or '.join(spellings)})"
    return f"A formula in {symbol}{typed}, then Enter"


def formula_check(link: Link[Explorer]) -> None:
    view = link.view
    choice, box, typeset = st.columns([2, 5, 4], vertical_alignment="bottom")
    choice.radio(
        "Quantity",
        ("optimal_risk", "gap", "psi"),
        format_func=lambda name: QUANTITIES[name].symbol,
        horizontal=True,
        **link.bind("check_quantity"),
    )
    hint = typing_hint(QUANTITIES[view.check_quantity])
    box.text_input("Your formula", placeholder=hint, help=_HELP, max_chars=MAX_TEXT, **link.bind("claim"))
    if not view.claim.strip():
        return
    check = FormulaCheck.of(view)
    try:
        typeset.latex(check.feedback.claim.latex)
    except InputError as error:
        refusal(error)
        return
    live_panel(link, Panel(check), name="check")
