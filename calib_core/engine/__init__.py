"""The one minimisation: the least of w₊·L(+1, t) + w₋·L(−1, t) on t ≥ 0 or on t ≤ 0."""
