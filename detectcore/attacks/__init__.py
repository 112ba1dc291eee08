"""Honest logs and attack models."""
