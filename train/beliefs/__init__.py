"""Learning beliefs from some players' deals, and judging them: `python -m train.beliefs`."""
