"""Routes, middleware and start-up."""
