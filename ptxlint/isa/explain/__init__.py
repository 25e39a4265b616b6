"""Why an instruction does not match. Imported only when one does not."""
