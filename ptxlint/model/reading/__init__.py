"""Builds the model from an outline: first all outside the functions, then each body on demand."""
