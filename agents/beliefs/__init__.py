"""Beliefs: where the hidden cards probably are, and who will be a friend, from how seats have played."""

from .reader import Beliefs, Reading, load_beliefs

__all__ = ["Beliefs", "Reading", "load_beliefs"]
