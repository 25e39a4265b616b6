"""Values that are undefined, or that the author cannot have meant."""

SEVERITY = "warning"
