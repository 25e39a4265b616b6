"""Messages for an operand that does not fit its form."""
