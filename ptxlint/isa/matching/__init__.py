"""Finds the form that an instruction's modifiers and operands fit."""
