"""One frozen state per page, and the panel of figures and sliders that it gives."""
