"""What the readers of all host languages share: an asm statement and its template as text."""
