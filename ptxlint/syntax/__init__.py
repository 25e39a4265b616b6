"""Parsing: from bytes to statements, and syntax errors in plain words."""
