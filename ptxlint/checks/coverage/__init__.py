"""Code that could not be checked to its end. The summary counts it, with these rules on or off."""

SEVERITY = "note"
