"""Check a typed formula for C*, H or ψ against the explorer's loss."""

from calib_core import InputError
from calib_core.app.views.explorer import Explorer
from calib_core.app.views.formula_check import FormulaCheck
from calib_core.app.views.panel import Panel
from calib_core.theory.checking_formulas import QUANTITIES, Quantity
from pages._host import st
from pages._ui.controls import one_of, text_box
from pages._ui.live import live_panel
from pages._ui.messages import refusal
from pages._ui.screen import Screen

_HELP = "It may use the loss's parameters, and gamma for the threshold. LaTeX and NumPy spellings work too."


def typing_hint(quantity: Quantity) -> str:
    symbol, spellings = quantity.argument
    typed = "" if symbol in spellings else f" ({' or '.join(spellings)})"
    return f"A formula in {symbol}{typed}, then Enter"


def formula_check(screen: Screen[Explorer]) -> None:
    view = screen.view
    choice, box, typeset = st.columns([2, 5, 4], vertical_alignment="bottom")
    with choice:
        symbols = {name: QUANTITIES[name].symbol for name in ("optimal_risk", "gap", "psi")}
        one_of(screen, "check_quantity", "Quantity", symbols)
    with box:
        text_box(screen, "claim", "Your formula", placeholder=typing_hint(QUANTITIES[view.check_quantity]), help=_HELP)
    if not view.claim.strip():
        return
    check = FormulaCheck.of(view)
    try:
        typeset.latex(check.typeset_claim())
    except InputError as error:
        refusal(error)
        return
    live_panel(screen, Panel(check), name="check")
