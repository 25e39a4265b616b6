"""Runs one block of a kernel on the CPU, and records the faults that it meets.

docs/internals/simulator.md explains the design. Only `survey` may be imported for a file that needs
no run, since the rest imports numpy.
"""
