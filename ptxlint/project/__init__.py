"""A project's settings, and which of its files they take in."""
