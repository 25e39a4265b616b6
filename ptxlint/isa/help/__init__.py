"""The tables in words, for `--explain OPCODE`, hover and completion."""
