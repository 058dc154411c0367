"""Typed text → tree → values, text and LaTeX. Nothing typed is ever executed."""
