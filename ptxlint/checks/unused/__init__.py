"""Names and results that nothing uses."""

SEVERITY = "note"
