"""Aims other than the right label: when to abstain, and how to rank."""
