"""Lessons and exercises: their files, and how they are loaded and marked."""
