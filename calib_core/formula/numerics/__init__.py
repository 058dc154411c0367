"""A formula as numbers: its values, its slopes, and the scores where it switches."""
