"""Which pages there are, and one visitor's way through them."""
