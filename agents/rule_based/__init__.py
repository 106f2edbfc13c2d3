"""`baseline` and `heuristic`: players written as scoring rules."""
