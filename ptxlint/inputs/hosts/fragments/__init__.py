"""Reads the template of an asm statement as PTX, and maps its problems back to the host."""
