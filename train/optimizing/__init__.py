"""Gradient steps: the optimizer, and the processes that share each step."""
