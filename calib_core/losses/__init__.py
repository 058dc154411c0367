"""The `Loss` type, how one is read or changed, its slopes, and the catalogue."""
