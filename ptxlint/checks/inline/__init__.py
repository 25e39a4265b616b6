"""What an asm statement tells its compiler, set against what its template does."""

SEVERITY = "error"
FOR_HOSTS = True
