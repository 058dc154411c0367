"""The stages that turn mathematical notation into a tree. `calib_core.formula.parse` runs them in order.

A stage refuses with the cause and a position in the typed text; `parse` attaches the text.
"""
