"""The calls that take PTX in Python."""
