import os
import random
import subprocess
import sys
from collections import Counter
from pathlib import Path

from plain_rules import CARDS, RANKS, Order, move

from shengji_env import PASS, Game, Rules, split_action

ROOT = Path(__file__).parents[1]
STORED = Path(__file__).with_name("stored")
SIZES = [(seats, decks) for seats in (6, 5, 4) for decks in (4, 3, 2)]


def deck_of(decks):
    return [card for card in CARDS for _ in range(decks)]


DECK = deck_of(4)


def size_for(seed):
    """The default table for half of the seeds. Any sixteen in a row have all nine sizes."""
    return SIZES[1 + seed // 2 % 8] if seed % 2 else SIZES[0]


def cards(short):
    """`H3344 LJ` is H3 H3 H4 H4 LJ."""
    return [
        card
        for word in short.split()
        for card in ([word] if word in ("LJ", "BJ") else [word[0] + rank for rank in word[1:]])
    ]


def position(hands, trump="S", level="2", size=None, **options):
    """Seat 0 leads. Short and missing hands are filled from side suits that were not led."""
    order = Order(trump, level)
    hands = [cards(hand) if isinstance(hand, str) else list(hand) for hand in hands]
    hands += [[] for _ in range(6 - len(hands))]
    left = Counter(DECK) - Counter(
        [card for hand in hands for card in hand] + options.get("bottom", "").split()
    )
    spare = [
        card
        for card in left.elements()
        if order.suit(card) not in ("trump", order.suit(hands[0][0]))
    ]
    spare.sort(key=lambda card: card[1] not in "5TK")  # points go last
    size = size or max(map(len, hands))
    hands = [hand + [spare.pop() for _ in range(size - len(hand))] for hand in hands]
    return Game.from_position(hands, trump=trump, level=level, **options)


def following(lead, hand, **options):
    """Seat 1 is to follow with this hand, even a throw that such a hand would have made fail."""
    lead, hand = (cards(each) if isinstance(each, str) else list(each) for each in (lead, hand))
    size = max(len(lead), len(hand))
    real, game = (
        position([lead, hand], size=size, **options),
        position([lead], size=size, **options),
    )
    game.play(lead)
    state, table = game._raw.state, game._raw.table
    assert table["lead_size"] == len(lead)
    state["seats"]["hand"][1] = real._raw.state["seats"]["hand"][1]
    game.raw.drop_picks()
    return game


def play_trick(plays, **options):
    plays = [cards(play) if isinstance(play, str) else play for play in plays]
    game = position(plays, **options)
    while game.phase != "over":
        game.play(game.hand(game.seat))
    return game


def spellable(game):
    """Every move that the mask can spell from here, and check that no run dead-ends."""
    moves, seen, start = set(), set(), len(game.moves)

    def extend(game, picked):
        legal = game.legal_actions()
        assert legal, f"dead end after {picked}"
        for action in legal:
            card, copies = ("", 0) if action == PASS else split_action(action)
            after, now = game.copy(), move([*picked, *[card] * copies])
            after.step(action)
            if len(after.moves) > start:
                moves.add(now)
            elif (key := after.observe(after.seat)["observation"].tobytes()) not in seen:
                seen.add(key)
                extend(after, now)

    extend(game, ())
    return moves


def random_rules(rng, teams="called", size=SIZES[0]):
    switches = {name: rng.random() < 0.7 for name in ("swaps", "throws", "trump_calls")}
    return Rules(
        rng.choice([1, 5, 35]),
        **switches,
        free_trump_bombs=rng.random() < 0.3,
        multiplier=rng.choice(["doubling", "linear"]),
        teams="called" if size[0] == 5 else teams,
        suit_order=size == SIZES[0] or rng.random() < 0.5,
        seats=size[0],
        decks=size[1],
    )


def game_at(size, seed, teams="called"):
    """A deal at a table of these seats and decks, under random house rules."""
    return Game.draw(seed, rules=random_rules(random.Random(seed), teams, size))


def dense_cards(rng, order, suit, size, left):
    """Neighbouring groups of one suit, taken out of the Counter `left`; fewer if it runs out."""
    ladder = sorted(order.of_suit(CARDS, suit), key=order.strength)
    start = (
        rng.randrange(len(ladder) - 1)
        if rng.random() < 0.6
        else max(0, len(ladder) - rng.randint(3, 8))
    )
    usual, hand = rng.choice([2, 2, 2, 3, 4]), []
    for card in ladder[start:] + ladder[:start]:
        copies = min(
            usual if rng.random() < 0.6 else rng.randint(0, 4), left[card], size - len(hand)
        )
        hand += [card] * copies
        left[card] -= copies
    return hand


def dense_game(seed, size, table=SIZES[0]):
    """A set position whose hands are rich in groups and tractors, in trumps and one side suit."""
    rng, (seats, decks) = random.Random(seed), table
    order, left = Order(rng.choice(["S", "D", None]), rng.choice(RANKS)), Counter(deck_of(decks))
    hands = [
        dense_cards(rng, order, "H", rng.choice([0, size // 2, size, size]), left)
        for _ in range(seats)
    ]
    for hand in hands:
        for suit in ("trump", "C", "H"):
            hand += dense_cards(rng, order, suit, size - len(hand), left)
    spare = list(left.elements())
    rng.shuffle(spare)
    hands = [hand + [spare.pop() for _ in range(size - len(hand))] for hand in hands]
    called = rng.sample(sorted({card for hand in hands for card in hand}), 1 + (seats == 6))
    rules = Rules(**random_rules(rng, size=table).to_dict() | {"trump_calls": True})
    game = Game.from_position(
        hands,
        bottom=spare[:6],
        level=order.level,
        trump=order.trump,
        dealer=rng.randrange(seats),
        burier=rng.randrange(seats),
        calls=[f"{card}#{rng.randint(1, decks)}" for card in called],
        rules=rules,
    )
    return game, order, rng


def random_play(game, seed, every=1):
    """Yield the game before some of its picks, while random picks play it to the end."""
    rng = random.Random(seed)
    while game.phase != "over":
        if game.phase != "play" or rng.randrange(every) == 0:
            yield game
        game.step(rng.choice(game.legal_actions()))


def finished(game, seed=0):
    for _ in random_play(game, seed):
        pass
    return game


def stacked_deck(hands=(), bottom="", first=0):
    """A deck at level 2 in which these seats get these cards first, and other bid cards come last."""
    hands = {seat: cards(hand) for seat, hand in dict(hands).items()}
    left = (
        Counter(DECK)
        - Counter(cards(bottom))
        - Counter(card for hand in hands.values() for card in hand)
    )
    spare = sorted(left.elements(), key=lambda card: card[1] == "2" or card in ("LJ", "BJ"))
    kept = cards(bottom) + [spare.pop(0) for _ in range(6 - len(cards(bottom)))]
    full = [list(hands.get(seat, [])) for seat in range(6)]
    # The leftover bid cards come last, spread thinly.
    tails = [[] for _ in range(6)]
    for index in range(10_000):
        if spare and len(full[index % 6]) + len(tails[index % 6]) < 35:
            tails[index % 6].insert(0, spare.pop())
    full = [hand + tail for hand, tail in zip(full, tails, strict=True)]
    return [
        card
        for start in range(0, 35, 5)
        for turn in range(6)
        for card in full[(first + turn) % 6][start : start + 5]
    ] + kept


def run_python(*arguments, cwd=ROOT, env=None, python=sys.executable, timeout=600):
    command = [str(each) for each in (python, *arguments)]
    return subprocess.run(
        command,
        cwd=cwd,
        env=os.environ | (env or {}),
        capture_output=True,
        encoding="utf-8",
        timeout=timeout,
    )


def assert_one_line_error(done, *words):
    assert done.returncode != 0
    lines = [line for line in done.stderr.splitlines() if "compiling" not in line]
    assert len(lines) == 1, done.stderr
    assert all(word in lines[0] for word in words), lines[0]
