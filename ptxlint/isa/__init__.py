"""The ISA tables of `rules/`, and the matching of instructions against them."""
