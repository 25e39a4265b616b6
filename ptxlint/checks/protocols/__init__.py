"""Asynchronous operations whose fence, wait or release is missing."""

SEVERITY = "warning"
