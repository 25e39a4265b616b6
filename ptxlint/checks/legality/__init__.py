"""What ptxas rejects."""

SEVERITY = "error"
