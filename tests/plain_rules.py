"""The rules of play, stated slowly and plainly, for comparison with the engine. It shares no code."""

import itertools
from collections import Counter

SUITS, RANKS = "DCHS", "23456789TJQKA"
CARDS = [suit + rank for suit in SUITS for rank in RANKS] + ["LJ", "BJ"]


def points(cards):
    return sum({"5": 5, "T": 10, "K": 10}.get(card[1], 0) for card in cards)


def move(cards):
    return tuple(sorted(cards))


def subsets(cards, size=None):
    held = Counter(cards)
    for counts in itertools.product(*(range(n + 1) for n in held.values())):
        if sum(counts) == size or (size is None and any(counts)):
            yield move(Counter(dict(zip(held, counts, strict=True))).elements())


def without(cards, gone):
    return list((Counter(cards) - Counter(gone)).elements())


def is_bomb(cards):
    return len(cards) == 4 and len(set(cards)) == 1


class Order:
    """A unit is (width, cards): its distinct cards, weakest first."""

    def __init__(self, trump, level):
        self.trump, self.level = trump, level

    def suit(self, card):
        is_trump = card in ("LJ", "BJ") or card[1] == self.level or card[0] == self.trump
        return "trump" if is_trump else card[0]

    def strength(self, card):
        top = [self.trump + self.level, "LJ", "BJ"] if self.trump else ["LJ", "BJ"]
        if card in top:
            return 13 + top.index(card)
        return 12 if card[1] == self.level else RANKS.replace(self.level, "").index(card[1])

    def of_suit(self, cards, suit):
        return [card for card in cards if self.suit(card) == suit]

    def runs(self, cards, length):
        """Every run of neighbours among these distinct cards of one suit."""
        ordered = sorted(cards, key=lambda card: (self.strength(card), CARDS.index(card)))
        runs = [(card,) for card in ordered]
        for _ in range(length - 1):
            runs = [
                (*run, card)
                for run in runs
                for card in ordered
                if self.strength(card) == self.strength(run[-1]) + 1
            ]
        return runs

    def shapes(self, cards, width, length, exact=False):
        held = Counter(cards)
        return self.runs(
            [c for c, n in held.items() if n == width or (n > width and not exact)], length
        )

    def size(self, unit):
        width, run = unit
        return width * len(run), width, self.strength(run[-1]), CARDS.index(run[-1])

    def units(self, cards):
        units = []
        while cards:
            width = max(Counter(cards).values())
            lengths = range(len(set(cards)) if width > 1 else 1, 0, -1)
            run = next(run for n in lengths for run in self.shapes(cards, width, n, exact=True))
            units.append((width, run))
            cards = without(cards, run * width)
        return sorted(units, key=self.size, reverse=True)

    def legal_leads(self, hand, throws=True):
        suits = {self.suit(card) for card in hand}
        leads = {lead for suit in suits for lead in subsets(self.of_suit(hand, suit))}
        return {lead for lead in leads if throws or len(self.units(lead)) == 1}

    def what_is_led(self, attempt, other_hands):
        units, suit = self.units(attempt), self.suit(attempt[0])
        for width, run in reversed(units if len(units) > 1 else []):
            for hand in other_hands:
                rivals = self.shapes(self.of_suit(hand, suit), width, len(run))
                if any(self.strength(rival[-1]) > self.strength(run[-1]) for rival in rivals):
                    return move(run * width)
        return move(attempt)

    def legal_follows(self, lead, hand, free_trump_bombs=False):
        suit = self.suit(lead[0])
        held = self.of_suit(hand, suit)
        if len(held) <= len(lead):
            legal = {
                move([*held, *rest]) for rest in subsets(without(hand, held), len(lead) - len(held))
            }
        else:
            units = [(width, len(run)) for width, run in self.units(lead)]
            legal = set(self._tractors(held, units, [], [], len(lead)))
        if len(lead) == 4:
            bombs = held + (
                self.of_suit(hand, "trump") if free_trump_bombs and suit != "trump" else []
            )
            legal |= {(card,) * 4 for card in bombs if bombs.count(card) == 4}
        return legal

    def _tractors(self, held, units, groups, play, size):
        if not units:
            yield from self._groups(held, groups, play, size)
            return
        (width, unanswered), *later = units
        lengths = [n for n in range(2, unanswered + 1) if self.shapes(held, width, n, exact=True)]
        if not lengths:
            yield from self._tractors(held, later, groups + [width] * unanswered, play, size)
            return
        for run in self.shapes(held, width, max(lengths)):
            rest = [(width, unanswered - len(run)), *later]
            yield from self._tractors(
                without(held, run * width), rest, groups, [*play, *run * width], size
            )

    def _groups(self, held, groups, play, size):
        if not groups:
            yield from (move([*play, *fill]) for fill in subsets(held, size - len(play)))
            return
        led, *later = sorted(groups, reverse=True)
        width = max((n for n in Counter(held).values() if n <= led), default=0)
        if width < 2:
            yield from self._groups(held, later, play, size)
            return
        later += [2] if (led, width) == (4, 2) else []
        for run in self.shapes(held, width, 1):
            yield from self._groups(without(held, run * width), later, [*play, *run * width], size)

    def _cuts(self, cards, shapes):
        if not shapes:
            yield []
            return
        width, length = shapes[0]
        for run in self.shapes(cards, width, length):
            for rest in self._cuts(without(cards, run * width), shapes[1:]):
                yield [run, *rest]
                break

    def rank(self, lead, play):
        """The line and the deciding strength; (0, 0) for a play that cannot win."""
        led, suits = self.suit(lead[0]), {self.suit(card) for card in play}
        if suits not in ({led}, {"trump"}):
            return 0, 0
        line = 1 if suits == {led} else 3
        if is_bomb(play):
            return line + 1, self.strength(play[0])
        shapes = [(width, len(run)) for width, run in self.units(lead)]
        return max(
            ((line, self.strength(cut[0][-1])) for cut in self._cuts(play, shapes)), default=(0, 0)
        )

    def winner(self, plays):
        return max(range(len(plays)), key=lambda index: (self.rank(plays[0], plays[index]), -index))

    def multiplier(self, plays, linear=False):
        cards = 4 if is_bomb(plays[self.winner(plays)]) else self.size(self.units(plays[0])[0])[0]
        return min(64, 2 * cards if linear else 2**cards)


def bottom_size(seats, decks):
    return next(size for size in itertools.count(6) if (54 * decks - size) % seats == 0)


def score(opponent_points, dealer_side, dealer, seats=6, decks=4):
    """The level gains, the rewards and the next dealer."""
    step = 20 * decks
    dealer_won = opponent_points < 2 * step
    if dealer_won:
        levels = 3 if opponent_points == 0 else 2 if opponent_points < step else 1
    else:
        levels = 0 if opponent_points < 3 * step else 1 + (opponent_points - 3 * step) // step
    won = [(seat in dealer_side) == dealer_won for seat in range(seats)]
    steps = min(4, levels + (not dealer_won))
    after_dealer = [(dealer + distance) % seats for distance in range(1, seats + 1)]
    return (
        [levels * each for each in won],
        [2 * steps * (each - sum(won) / seats) for each in won],
        next(seat for seat in after_dealer if won[seat]),
    )


class Opening:
    """Steps 1 to 6 of Bidding. `run` yields (phase, seat, legal bids), and is sent each move."""

    def __init__(self, deck, level, dealer, first, rules):
        self.deck, self.level, self.dealer, self.rules = deck, level, dealer, rules
        self.first = first if dealer is None else dealer
        self.seats, self.hands = rules.seats, [[] for _ in range(rules.seats)]
        self.bottom = deck[-bottom_size(rules.seats, rules.decks) :]
        self.bidder = self.bid = self.trump = self.burier = None

    def legal_bids(self, seat, dealing):
        legal = set()
        for card, held in Counter(self.hands[seat]).items():
            joker = card in ("LJ", "BJ")
            fewest = min(3, self.rules.decks) if joker else 1
            for copies in range(fewest, held + 1) if joker or card[1] == self.level else ():
                if self.bid is None:
                    beats = True
                elif seat == self.bidder and not (dealing and self.rules.overturn_own):
                    beats = dealing and card == self.bid[0] and copies > len(self.bid)
                elif copies == len(self.bid):
                    higher = CARDS.index(card) > CARDS.index(self.bid[0])
                    beats = self.dealer is not None and higher and (joker or self.rules.suit_order)
                else:
                    beats = copies > len(self.bid)
                legal |= {(card,) * copies} if beats else set()
        return legal

    def ask(self, seat, phase="bid", dealing=False):
        legal = self.legal_bids(seat, dealing)
        bid = (yield phase, seat, legal) if legal else None
        if bid:
            self.bidder, self.bid, self.trump = (
                seat,
                bid,
                None if bid[0] in ("LJ", "BJ") else bid[0][0],
            )
        return bid

    def round(self, seat):
        chances = self.seats
        while chances:
            chances = self.seats - 1 if (yield from self.ask(seat)) else chances - 1
            seat = (seat + 1) % self.seats

    def bury(self, seat):
        self.hands[seat] += self.bottom
        self.bottom, self.burier = list((yield "bury", seat, None)), seat
        self.hands[seat] = without(self.hands[seat], self.bottom)

    def run(self):
        undealt, seat = self.deck[: -len(self.bottom)], self.first
        whole_hand = len(undealt) // self.seats
        packet = whole_hand if self.rules.packet == 35 else self.rules.packet
        while undealt:
            size = min(packet, whole_hand - len(self.hands[seat]))
            self.hands[seat], undealt = self.hands[seat] + undealt[:size], undealt[size:]
            yield from self.ask(seat, dealing=True)
            seat = (seat + 1) % self.seats
        if self.dealer is None:
            yield from self.round(self.first)
            self.dealer = self.first if self.bidder is None else self.bidder
        yield from self.round(self.dealer)
        if self.bid is None and (
            plain := [card for card in self.bottom if card not in ("LJ", "BJ")]
        ):
            self.trump = max(
                plain, key=lambda c: (c[1] == self.level, RANKS.index(c[1]), SUITS.index(c[0]))
            )[0]
        yield from self.bury(self.dealer)
        distance = 1
        while self.rules.swaps and distance < self.seats:
            seat, distance = (self.burier + distance) % self.seats, distance + 1
            if (yield from self.ask(seat, "swap")):
                yield from self.bury(seat)
                distance = 1
        yield "call" if self.rules.teams == "called" else "play", self.dealer, None
