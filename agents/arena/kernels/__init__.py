"""Counting what players did, compiled so that it costs the arena little."""
