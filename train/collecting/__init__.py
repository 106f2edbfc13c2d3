"""Collecting an update's experience: its deals, its samples, its forks and its advantages."""
