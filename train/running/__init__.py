"""A run around its updates: starting, processes, checkpoints, evaluation and the folder."""
