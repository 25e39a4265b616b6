"""Using several cores: over files, and over the parts of one file."""
