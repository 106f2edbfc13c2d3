"""Data sets of decisions, for imitation or offline RL."""

from .writing import convert_records, write_dataset

__all__ = ["convert_records", "write_dataset"]
