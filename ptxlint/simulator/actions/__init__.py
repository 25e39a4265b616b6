"""What instructions do to a run. `rules/actions.toml` says which function serves which."""
