"""One deal or match, the readable way: `Game`, `Match`, `View`, notation, events and records."""
