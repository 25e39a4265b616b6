"""Lays out PTX. It knows only syntax, so it formats opcodes that no table lists."""
