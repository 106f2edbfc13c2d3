"""A finished deal, move by move, with the model's opinion."""
