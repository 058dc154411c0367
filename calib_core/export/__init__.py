"""What a visitor takes away: the offline file, and Python that reproduces a view."""
