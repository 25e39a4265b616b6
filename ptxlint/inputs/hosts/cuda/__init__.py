"""Asm statements in CUDA and C++."""
