"""Why one move did better than another, from playouts of both on the same deals.

A seat's points come from three places: this trick, the later ones, and the bottom. A reason names
the largest of those gains by its clearest cause. Where the move changes the sides, that comes first.
"""

import collections
import math
from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

import numpy as np

from shengji_env import CARD_NAMES, Game, View
from shengji_env.arrays import Flags, Floats, Integers
from shengji_env.game.courses import PLAYED_SUITS, Courses

MOST_REASONS = 2
_CLEAR = 3.0  # standard errors; more than a verdict needs, since many differences are tried
_LEAST_CHANCE, _LEAST_POINTS, _LEAST_TRUMPS = 0.15, 1.5, 1.0  # that are worth a sentence
_LEAST_LAST = 0.1  # a chance of the last trick, whose points are multiplied
_LEAST_SHARE = 0.4  # of a gain, for a cause to be named as its reason

Kind = Literal[
    "deals", "joins", "stays_out", "buries", "friends", "dealers_friends", "trumps",
    "takes", "gives", "feeds", "ruffed_now", "throw_fails",
    "keeps", "leads_next", "ruffs_later", "ruffed_later", "takes_later", "gives_later",
    "digs", "digs_last", "saves", "saves_last",
]  # fmt: skip


class Reason(NamedTuple):
    """One measured difference. Each pair is the mean after the better move, then after the other."""

    kind: Kind  # the table's page has a sentence for each
    means: tuple[float, float]
    points: tuple[float, float] | None = None  # beside a chance: what it is worth
    cards: tuple[str, ...] = ()
    suit: str | None = None


class _Measure(NamedTuple):
    """One number for each playout of the better move, and of the other."""

    better: Floats
    made: Floats

    @property
    def means(self) -> tuple[float, float]:
        return float(self.better.mean()), float(self.made.mean())

    @property
    def rise(self) -> float:
        """By how much the better move raises it; or zero, if chance could explain that."""
        gaps = self.better - self.made
        is_clear = abs(gaps.mean()) >= _CLEAR * gaps.std(ddof=1) / math.sqrt(len(gaps))
        return float(gaps.mean()) * bool(is_clear)


class _Playouts:
    """Those of one move, as the mover's side sees them. Sides are as they stand at the end."""

    def __init__(self, courses: Courses, seat: int, is_playing: bool) -> None:
        self.courses = courses
        allies = courses.dealer_side == courses.dealer_side[:, [seat]]
        played = courses.winner >= 0
        self.ours = played & np.take_along_axis(allies, courses.winner * played, 1)
        self.theirs, self.own = played & ~self.ours, courses.winner == seat
        self.later = np.arange(played.shape[1]) >= is_playing
        self.defends = courses.dealer_side[:, seat]
        self.wins_last = allies[np.arange(len(allies)), courses.last_winner]
        # The dealer's side scores nothing for the bottom: it only keeps it from the others.
        self.dug = courses.bottom_points * (self.wins_last != self.defends)

    def points_in(self, tricks: Flags) -> Integers:
        return (self.courses.points * tricks).sum(1)

    def lead_in(self, tricks: Flags) -> Floats:
        """Half of the side's lead in those tricks, which is on the scale of the deal's score."""
        return (self.points_in(self.ours & tricks) - self.points_in(self.theirs & tricks)) / 2


_Read = Callable[[_Playouts], Floats | Flags | Integers]


class _Comparison:
    def __init__(self, view: View, better: _Playouts, made: _Playouts) -> None:
        self._view, self._both = view, (better, made)

    def of(self, read: _Read) -> _Measure:
        return _Measure._make(read(each).astype(float) for each in self._both)

    def sides(self, level_gaps: Floats) -> Reason | None:
        """A change of roles, if the playouts in which it happens hold much of the loss."""
        seat, is_dealer = self._view.seat, self._view.seat == self._view.dealer
        roles: dict[Kind, _Read] = {
            "deals": lambda x: x.courses.dealer == seat,
            "joins": lambda x: x.defends,
            "friends": lambda x: (x.courses.dealer_side == x.defends[:, None]).sum(1) - 1,
            "buries": lambda x: x.courses.burier == seat,
        }
        for kind, read in roles.items():
            measure = self.of(read)
            change = measure.better - measure.made
            share = (level_gaps * (change * measure.rise > 0)).sum() / level_gaps.sum()
            if abs(measure.rise) < _LEAST_CHANCE or share < _LEAST_SHARE:
                continue
            if kind == "joins" and measure.rise < 0:
                return Reason("stays_out", measure.means)
            if kind != "friends":
                return Reason(kind, measure.means)
            if measure.rise > 0:
                size = self.of(lambda x: x.courses.dealer_side.sum(1) - 1)
                return Reason("friends" if is_dealer else "dealers_friends", size.means)
        return None

    def trumps(self) -> Reason | None:
        held = self.of(lambda x: x.courses.trumps[:, self._view.seat])
        return Reason("trumps", held.means) if held.rise >= _LEAST_TRUMPS else None

    def _net_gain(self, later: bool) -> float:
        """Points that one move takes now, and the other later, are a gain for neither."""
        gain = self.of(lambda x: x.lead_in(x.later == later)).rise
        return gain + min(0, self.of(lambda x: x.lead_in(x.later != later)).rise)

    def this_trick(self) -> tuple[float, Reason | None]:
        gain = self._net_gain(later=False)
        taken = self.of(lambda x: x.points_in(x.ours & ~x.later))
        given = self.of(lambda x: x.points_in(x.theirs & ~x.later))
        takes = self.of(lambda x: x.ours[:, 0])
        ruffed = self.of(lambda x: x.theirs[:, 0] & x.courses.ruffed[:, 0])
        if takes.rise >= _LEAST_CHANCE and -ruffed.rise >= 0.75 * takes.rise:
            return gain, Reason("ruffed_now", ruffed.means, given.means)
        if takes.rise >= _LEAST_CHANCE:
            return gain, Reason("takes", takes.means, taken.means)
        if -given.rise >= max(taken.rise, _LEAST_POINTS):
            return gain, Reason("gives", given.means)
        return gain, Reason("feeds", taken.means) if taken.rise >= _LEAST_POINTS else None

    def failed_throw(self) -> Reason | None:
        fails = self.of(lambda x: x.courses.failed[:, 0])
        return Reason("throw_fails", fails.means) if -fails.rise >= 2 * _LEAST_CHANCE else None

    def later_tricks(self, kept: Sequence[str]) -> tuple[float, Reason | None]:
        """`kept` are the cards that only the better move leaves in the hand."""
        gain = self._net_gain(later=True)
        enough = max(_LEAST_POINTS, _LEAST_SHARE * gain)
        causes = [*self._ruffs(), *self._winners(kept), *self._leads(gain)]
        size, reason = max(causes, key=lambda each: each[0], default=(0, None))
        if size < enough:
            size, reason = max(self._suits(), key=lambda each: each[0])
        return gain, reason if size >= enough else None

    def _ruffs(self) -> list[tuple[float, Reason]]:
        found = []
        for number, suit in enumerate(PLAYED_SUITS[:-1]):

            def ruffs(x: _Playouts, number: int = number) -> Flags:
                return x.later & x.courses.ruffed & (x.courses.suit == number)

            own = self.of(lambda x: x.points_in(x.own & ruffs(x)))
            theirs = self.of(lambda x: x.points_in(x.theirs & ruffs(x)))
            found += [
                (own.rise, Reason("ruffs_later", own.means, suit=suit)),
                (-theirs.rise, Reason("ruffed_later", theirs.means, suit=suit)),
            ]
        return found

    def _winners(self, kept: Sequence[str]) -> list[tuple[float, Reason]]:
        def won_with(x: _Playouts, cards: Sequence[str]) -> Flags:
            columns = [CARD_NAMES.index(card) for card in cards]
            return x.later & x.own & x.courses.winning_cards[:, :, columns].any(2)

        def chance(cards: Sequence[str]) -> _Measure:
            return self.of(lambda x: won_with(x, cards).max(1))

        def points(cards: Sequence[str]) -> _Measure:
            return self.of(lambda x: x.points_in(won_with(x, cards)))

        cards = tuple(card for card in kept if points([card]).rise >= _LEAST_POINTS)
        # They must add to what the seat takes, and not only take the place of other winners.
        added = self.of(lambda x: x.points_in(x.own)).rise
        if not cards or chance(cards).means[0] < 2 * _LEAST_CHANCE:
            return []
        worth = points(cards)
        return [(min(worth.rise, added), Reason("keeps", worth.means, cards=cards))]

    def _leads(self, gain: float) -> list[tuple[float, Reason]]:
        """The lead is worth what the side gains in the next trick."""
        leads = self.of(lambda x: x.own[:, 0] & ~x.later[0])
        if leads.rise < 2 * _LEAST_CHANCE:
            return []

        def next_trick(x: _Playouts) -> Flags:
            return np.arange(len(x.later)) == 1

        worth = min(gain, self.of(lambda x: x.lead_in(next_trick(x))).rise)
        taken = self.of(lambda x: x.points_in(x.ours & next_trick(x)))
        return [(worth, Reason("leads_next", leads.means, taken.means))] * (taken.rise > 0)

    def _suits(self) -> list[tuple[float, Reason]]:
        found = []
        for number, suit in enumerate(PLAYED_SUITS):

            def led(x: _Playouts, number: int = number) -> Flags:
                return x.later & (x.courses.suit == number)

            gain = self.of(lambda x: x.lead_in(led(x))).rise
            taken = self.of(lambda x: x.points_in(x.ours & led(x)))
            given = self.of(lambda x: x.points_in(x.theirs & led(x)))
            found += [
                (min(gain, taken.rise), Reason("takes_later", taken.means, suit=suit)),
                (min(gain, -given.rise), Reason("gives_later", given.means, suit=suit)),
            ]
        return found

    def bottom(self) -> tuple[float, Reason | None]:
        gain = self.of(lambda x: np.where(x.defends, -x.dug, x.dug)).rise
        lost, won = self.of(lambda x: x.dug * x.defends), self.of(lambda x: x.dug * ~x.defends)
        points = won if (digs := won.rise > -lost.rise) else lost
        last = self.of(lambda x: x.wins_last)
        if max(won.rise, -lost.rise) < _LEAST_POINTS:
            return gain, None
        if last.rise >= _LEAST_LAST:
            return gain, Reason("digs_last" if digs else "saves_last", last.means, points.means)
        return gain, Reason("digs" if digs else "saves", points.means)


def reasons_between(
    game: Game, moves: tuple[str, str], courses: tuple[Courses, Courses], level_gaps: Floats
) -> list[Reason]:
    """Return up to two reasons why the first move beat the second, or none if none is clear.

    `courses` begin with the trick in which the move is made, and `level_gaps` are by playout.
    """
    view, is_playing = game.view(game.seat), game.phase == "play"
    both = _Comparison(view, *(_Playouts(each, view.seat, is_playing) for each in courses))
    better, made = (collections.Counter(move.split()) for move in moves)
    kept = [*made - better] if game.phase in ("bury", "play") else []
    gains = [both.later_tricks(kept), both.bottom(), *[both.this_trick()] * is_playing]
    gains.sort(key=lambda each: -each[0])
    least = max(_LEAST_POINTS, gains[0][0] / 3)
    by_points = [reason for gain, reason in gains if gain >= least]
    if game.phase in ("bid", "swap"):  # under another trump, suits and tricks do not compare
        found = [both.sides(level_gaps), both.trumps()]
    elif sides := both.sides(level_gaps):  # "your side" would mean two things in the others
        found = [sides]
    else:
        found = [both.failed_throw() if is_playing else None, *by_points]
    return [reason for reason in found if reason][:MOST_REASONS]
