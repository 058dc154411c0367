"""What the pages show, apart from how: their states, a visit, a course, and the workers."""
