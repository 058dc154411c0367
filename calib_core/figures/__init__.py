"""Results → Plotly figures, and the player that animates them."""
