"""Comments for ptxlint that do not do what they say."""

SEVERITY = "warning"
