"""Python source to a tree. It is parsed with `ast` and followed on symbols, and never executed or imported.

`source` decides whether a text is Python, `entry` finds the loss in it, and `statements` and `expressions` follow it.
`roles` then says which name is what, and `batch` leaves the loss of one example. `read` runs them in order.
"""
