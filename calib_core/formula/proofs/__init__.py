"""What a formula shows by its structure alone: convexity, exact slopes and series."""
