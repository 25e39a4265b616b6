"""Kernels that never end."""

SEVERITY = "warning"
