"""Costs that depend on the example: the outcome Z, its noise, and what that does to the bound."""
