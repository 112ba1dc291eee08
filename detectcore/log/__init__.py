"""A file becomes an immutable, integer-coded RatingLog."""
