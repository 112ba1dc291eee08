"""The Signals page: what sets the flagged users apart."""
