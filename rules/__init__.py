"""What the ISA allows, as data. Installed as `ptxlint.rules`."""
