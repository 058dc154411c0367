"""The published app: its runs in the worker, its page, and what is computed for it ahead."""
