"""Tree-sitter queries. Installed as `ptxlint.queries`."""
