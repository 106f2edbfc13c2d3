"""The actor's two calls: to play deals, and to look ahead from them."""

import copy
from collections.abc import Callable, Sequence
from typing import Generic, NamedTuple

import numpy as np

from shengji_env import SEATS, Positions
from shengji_env.arrays import Floats, Integers, Records, Rows, Seating, Seeds

from ..networks.inputs import Needs
from ..networks.network import Network
from .kernels.records import LANE, READY
from .kernels.resting import weigh_values
from .lock_step import play_in_lock_step
from .pile import emptied
from .players import Player
from .rests import Rests
from .work import Keep, Kept, Valuing, Work

# It is given finished deals, and the tries that they are. It returns their worth, as [N, 6].
Payoff = Callable[[Positions, Rows], Floats]


class Until(NamedTuple):
    """Where deals stop before their end. Each is one value, or has one for each deal."""

    seat: int | Integers = -1  # this seat has a choice
    cards: int | Integers = 0  # a trick has begun with at most so many cards in a hand
    rests: int | Integers = 0  # so many rests have been noted
    in_play: bool = False  # rests before the play are not noted


class Tries(NamedTuple):
    """Copies of some positions, each with a move to make first. The moves must be legal."""

    origins: Rows
    moves: Integers  # [N, picks]: actions, and -1 after a shorter move's last
    families: Rows | None = None  # ascending: the deals of the actor's last `play` that they are of

    @classmethod
    def of_each(cls, moves: Sequence[Sequence[int]], positions: int) -> "Tries":
        """Try the first move on each of so many positions, then the next move."""
        padded = np.full((len(moves), max(map(len, moves))), -1)
        for row, move in zip(padded, moves, strict=True):
            row[: len(move)] = move
        return cls(np.tile(np.arange(positions), len(moves)), padded.repeat(positions, 0))


class Played(NamedTuple, Generic[Kept]):
    positions: Positions  # where the deals stopped
    rests: Rests  # None, unless a critic's needs were given
    kept: Kept | None  # what `keep` returned for each batch, joined


class Actor:
    """Plays copies of any deals, under each one's own rules. Player 0 is the model.

    It recalls up to `recalls` of its networks' best picks, so their weights must not change. With
    `families`, it recalls as many for each of so many deals, loosely, and only within that family.
    """

    def __init__(
        self, players: Sequence[Player], threads: int = 1, recalls: int = 0, families: int = 0
    ) -> None:
        self.players, self.threads, self._has_families = players, threads, bool(families)
        self._best_picks = np.zeros((families or 1, recalls), np.int64)

    def greedy(self) -> "Actor":
        """Return one whose players make their best picks, and that recalls what this one has met."""
        actor = copy.copy(self)
        actor.players = [*map(copy.copy, self.players)]
        for player in actor.players:
            player.temperature = 0.0
        return actor

    def play(
        self,
        positions: Positions,
        seating: Seating | int = 0,
        seeds: Seeds | int = 0,
        until: Until | None = None,
        critic_needs: Needs | None = None,
        keep: Keep[Kept] | None = None,
        tries: Tries | None = None,
    ) -> Played[Kept]:
        """Play on from each position, or in each of the `tries`.

        `seating[deal, seat]` is an index into the players, with six columns at any table. Each
        deal's seed is for sampling. With `critic_needs`, the rests on the way are described, with
        all but player 0 as bots.
        """
        deals = self._deals(positions, tries, seating, seeds, until)
        work = Work(self.players, self._best_picks, positions, *deals, True, critic_needs, keep)
        stretches = play_in_lock_step(work, self.threads)
        rests = emptied([each.rests for each in stretches], self.threads)
        kept = emptied([each.kept for each in stretches], self.threads)
        return Played._make((work.ends, rests, kept))

    def look_ahead(
        self,
        positions: Positions,
        payoff: Payoff,
        tries: Tries | None = None,
        critic: Network | None = None,
        until: Until | None = None,
        weights: Sequence[float] = (1.0,),
        seating: Seating | int = 0,
        seeds: Seeds | int = 0,
    ) -> Floats:
        """Return what each try is worth to each seat, as [N, 6]: a weighted sum over its next rests.

        The critic values those, and `payoff` the end of a deal. A try that stops sooner repeats
        its last value. With no critic, each must be played to the end.
        """
        deals, moves = self._deals(positions, tries, seating, seeds, until)
        values = np.full((len(deals), len(weights), SEATS), np.nan, np.float32)
        valuing = Valuing(critic, values) if critic else None
        work = Work[tuple[()]](
            self.players, self._best_picks, positions, deals, moves, False, valuing=valuing
        )
        for stretch in play_in_lock_step(work, self.threads):
            ends, rows = stretch.finished()
            if len(rows):
                found = values[rows]
                values[rows] = np.where(np.isnan(found), payoff(ends, rows)[:, None], found)
        weighted = np.empty((len(values), SEATS))
        weigh_values(
            values.reshape(len(values), len(weights) * SEATS), np.array(weights), weighted.ravel()
        )
        return weighted

    def _deals(
        self,
        positions: Positions,
        tries: Tries | None,
        seating: Seating | int,
        seeds: Seeds | int,
        until: Until | None,
    ) -> tuple[Records, Integers]:
        """Return each deal as a lane will take it up, and its first move."""
        count = len(positions)
        origins, moves, families = tries or Tries(np.arange(count), np.empty((count, 0), int))
        deals = np.zeros(len(origins), LANE)
        deals["deal"], deals["origin"] = np.arange(len(deals)), origins
        deals["players"], deals["stream"][:, 0] = seating, seeds
        if self._has_families:
            deals["family"] = origins if families is None else families
            deals["recalls_loosely"] = True
        stops = ["until_seat", "until_cards", "until_rests", "in_play"]
        for name, given in zip(stops, until or Until(), strict=True):
            deals[name] = given
        deals["waits_for"], deals["pick"] = READY, -1
        return deals, moves
