"""The instruction tables of `rules/` as objects: forms, their operands and their conditions."""
