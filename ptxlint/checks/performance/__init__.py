"""Code that is correct and could be faster."""

SEVERITY = "note"
