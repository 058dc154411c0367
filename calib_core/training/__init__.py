"""From the bound to a trained classifier. scikit-learn is slow to load, so import each module by name."""
