"""The scores by which `baseline` and `heuristic` pick."""
