"""What a file means: its functions, scopes, symbols and matched instructions."""
