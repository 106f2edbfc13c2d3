"""What Numba needs and the game does not: decorators, the compile cache, memory and bits."""
