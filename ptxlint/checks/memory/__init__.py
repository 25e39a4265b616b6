"""Addresses that miss what they are meant for."""

SEVERITY = "warning"
