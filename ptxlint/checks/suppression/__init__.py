"""Suppression comments that do not do what they say."""

SEVERITY = "warning"
