"""A course's folder: its lessons, exercises, decks and losses, and how they are loaded and marked."""
