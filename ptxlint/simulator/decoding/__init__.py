"""Turns a function into the steps that a run takes."""
