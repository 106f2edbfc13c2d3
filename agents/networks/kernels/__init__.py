"""The costly operations of a network."""
