"""The differential test: ptxlint against ptxas, on statements generated from the tables."""
