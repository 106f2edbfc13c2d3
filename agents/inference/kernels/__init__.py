"""The one costly operation of a network: its linear layer."""
