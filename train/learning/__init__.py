"""One update: playing deals, and learning from them."""
