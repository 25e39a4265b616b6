"""Holds `shared-race` to a trace of random kernels. See docs/internals/differential-tests.md."""
