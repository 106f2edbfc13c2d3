"""The server: what a page may ask, and the checks on it."""
