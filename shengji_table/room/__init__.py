"""The live table: who is there, what they may ask, and the clock that moves the bots."""
