"""A linter and a formatter for NVIDIA PTX."""
