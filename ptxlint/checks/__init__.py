"""The rules. Each folder is a group, and each `Rule` in one of its files is found by itself."""
