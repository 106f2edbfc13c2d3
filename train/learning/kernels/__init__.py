"""The compiled parts of an update: drawing picks, playing whole deals, and returns."""
