"""How visitors share the server: workers, the waiting line, caches, and limits on time and memory."""
