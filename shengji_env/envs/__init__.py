"""The environments, what a player is, and the loop that seats players at deals."""
