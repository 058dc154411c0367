"""A visitor's own table. It stays in their session's memory, and never reaches a link, a cache or the disk."""
