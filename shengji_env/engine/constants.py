"""Sizes and codes."""

# The default table is the largest, so arrays have room for it. A deal's own are in its rules.
SEATS, FEWEST_SEATS = 6, 4
DECKS, FEWEST_DECKS = 4, 2
RANKS = 13
PRINTED_SUITS = 4
LITTLE_JOKER = PRINTED_SUITS * RANKS
BIG_JOKER = LITTLE_JOKER + 1
CARDS = BIG_JOKER + 1
DECK_SIZE = DECKS * CARDS
SMALLEST_BOTTOM = 6
HAND_SIZE = (DECK_SIZE - SMALLEST_BOTTOM) // SEATS
MOST_CARDS = DECK_SIZE // FEWEST_SEATS  # in a hand at the start of a trick, at any table
CALLS = 2
POINT_UNIT = 5
DECK_POINTS = 100
WHOLE_HAND = HAND_SIZE  # as a packet, whatever the hand's size

PASS = FINISH = DECKS * CARDS
ACTIONS = PASS + 1

NOBODY = NOTHING = -1

BID, BURY, SWAP, CALL, PLAY, OVER = range(6)
PHASES = OVER + 1

# What a seat knows of the turn. Only after a packet may it reinforce its own bid.
WAITING, TO_MOVE, AFTER_PACKET = range(3)

# A deal's trump is a printed suit or NO_TRUMP. A bid's strain is D C H S LJ BJ, weakest first.
NO_TRUMP = PRINTED_SUITS
STRAINS = PRINTED_SUITS + 2
FEWEST_JOKERS = 3

# Suits as they are played: up to four side suits, then the trumps.
TRUMPS = PRINTED_SUITS
SUITS = TRUMPS + 1
PLAIN_RANKS = RANKS - 1
LEVEL_SLOT = PRINTED_SUITS * PLAIN_RANKS
LONGEST_SUIT = PLAIN_RANKS + STRAINS

BOMB = DECKS  # the widest group

# Deals that a batch draws for itself have this bit in their seeds, and the arena's never do.
DRAWN_SEED_BIT = 1 << 62

# Where a card may be: the hands, the bottom, and the cards still to be dealt.
PLACES = SEATS + 2
