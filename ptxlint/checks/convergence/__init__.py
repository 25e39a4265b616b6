"""Instructions that threads must run together."""

SEVERITY = "warning"
