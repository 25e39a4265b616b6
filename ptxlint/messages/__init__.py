"""Helpers for writing the messages and fixes of problems."""
