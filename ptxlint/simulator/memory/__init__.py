"""The memory of a run: where variables lie, what they hold, and who last used each byte."""
