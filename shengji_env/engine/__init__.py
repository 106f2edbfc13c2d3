"""The rules, compiled with Numba: a file per concept. Nothing here is a public name."""
