"""From scores to decisions: cases, their evidence, and how far to trust them."""
