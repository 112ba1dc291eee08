"""What an analyst saves: a log, labels, settings and history."""
