"""The built-in players, as agents that answer observations."""
