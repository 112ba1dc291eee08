"""Files handed to other people."""
