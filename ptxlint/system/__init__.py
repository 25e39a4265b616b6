"""Files, diffs and git: what any tool needs, with nothing of PTX in it."""
