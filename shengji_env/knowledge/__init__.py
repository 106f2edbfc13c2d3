"""What a seat can work out from its view: counts, odds, and guesses at the hidden hands.

There are two models of who can beat a play. `odds` is rough and quick, because the heuristic
asks it at every pick of a playout. `threats` also knows shown cards and throws, and is too slow
for that. Stored models read features from both, so the numbers in both are frozen, and a test
holds each column. To tune the heuristic, change its own kernels.
"""
