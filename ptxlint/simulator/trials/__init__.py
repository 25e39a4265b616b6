"""Chooses the runs of a kernel, and decides which of their faults stand."""
