"""From what a user names to PTX text, with a map back to the place that it came from."""
