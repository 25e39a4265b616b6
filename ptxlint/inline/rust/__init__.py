"""`asm!` in Rust."""
