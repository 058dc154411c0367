"""A file, its table and its data set. scikit-learn is slow to load, so import each module by name."""
