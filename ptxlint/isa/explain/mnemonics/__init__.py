"""Messages for an opcode and modifiers that spell no form."""
