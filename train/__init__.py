"""Self-play training: `python -m train.selfplay`."""
