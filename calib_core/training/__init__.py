"""From the bound to a trained classifier. Its modules load pandas and scikit-learn, so import them by name."""
