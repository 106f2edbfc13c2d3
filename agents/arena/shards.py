"""Playing a shard: some of a contest's deals or matches, in one rotation, with players of its own."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from shengji_env import AgentError, BatchEnv, Game, Match, Positions, block
from shengji_env.arrays import (
    Actions,
    Flags,
    Floats,
    Integers,
    JsonObject,
    Records,
    Rows,
    Seating,
    select,
)
from shengji_env.envs.playing import Turn, replay
from shengji_env.seeds import global_seeds

from ..networks.network import joined
from ..players.programs import MOVE_SECONDS, terms
from .contest import Contest, deal_seed
from .kernels.behaviour import COUNTS, count_behaviour

REWARD_UNIT = 30  # every reward is a whole number of halves, fifths or thirds
ROLES = ("dealer", "friend", "opponent")


class BotFailure(ValueError):
    """A player raised or picked an illegal action. `record` stands where it was to move."""

    def __init__(self, message: str, record: str) -> None:
        super().__init__(message, record)
        self.message, self.record = message, record

    def __str__(self) -> str:
        return self.message


class Shard(NamedTuple):
    numbers: range  # of the deals or matches
    rotation: int


class Games(NamedTuple):
    """A row for each finished game."""

    number: Integers  # of its deal or match
    rotation: Integers
    seating: Seating  # an index into the players
    rewards: Integers  # [games, seats], in REWARD_UNITs
    roles: Integers  # [games, seats]: an index into ROLES
    opponent_points: Integers
    won_match: Flags  # [games, seats]: set in a match's last deal
    counts: Records | None = None  # [games, seats]: what each seat did, if statistics are wanted


class Results(NamedTuple):
    games: Games
    seconds: Floats  # by player
    moves: Integers


def joined_games(parts: list[Games]) -> Games:
    """In order of number and rotation; a match's deals stay in theirs."""
    games = joined(parts)
    return select(games, np.lexsort((games.rotation, games.number)))


class _Playing:
    def __init__(
        self, contest: Contest, shard: Shard, on_call: Callable[[int | None], None]
    ) -> None:
        self.contest, self.shard, self.numbers = contest, shard, np.array(shard.numbers)
        self.seeds = deal_seed(contest.seed, 0) + self.numbers
        self.lineup = contest.new_lineup(
            self.numbers, np.full(len(self.seeds), shard.rotation), on_call
        )
        self.seating = contest.players_in(self.lineup)
        self._movers = np.full(len(self.seeds), -1)
        self._moves = np.zeros(len(contest.players), np.int64)
        self._picks: list[tuple[Rows, Actions]] = []
        self._starts: list[tuple[Positions, Rows, int]] = []  # deals, their rows, their first step

    def play(self) -> Results:
        contest, lineup, finished = self.contest, self.lineup, []
        batch = BatchEnv(
            len(self.seeds),
            rules=contest.rules,
            autoreset=False,
            history=lineup.wants_history,
            episode="match" if contest.matches else "deal",
        )
        step = (
            batch.reset(match_seeds=self.seeds)
            if contest.matches
            else batch.reset(deal_seeds=self.seeds)
        )
        self._note_starts(batch, np.arange(len(self.seeds)))
        try:
            lineup.start_deals(np.arange(len(self.seeds)), batch.deal_seeds)
            for turn in lineup.play(batch, step):
                self._picks.append((turn.rows, turn.actions))
                self._count_moves(turn)
                if turn.after.deal_done.any():
                    finished.append(self._finished_games(turn))
                    self._note_starts(batch, turn.rows[turn.after.deal_done & ~turn.after.done])
        except AgentError as error:
            raise self._failure(error) from error.__cause__
        for row, actions in enumerate(self._actions() if contest.save_games else ()):
            if path := contest.record_path(self.numbers[row], self.shard.rotation):
                self._replayed(row, actions).save(path, self._notes(row))
        seconds = np.bincount(contest.owners, lineup.seconds).astype(float)
        games = joined_games(finished)._replace(counts=self._counts() if contest.stats else None)
        return Results(games, seconds, self._moves)

    def _note_starts(self, batch: BatchEnv, rows: Rows) -> None:
        if self.contest.stats and len(rows):
            self._starts.append((batch.positions(rows), rows, len(self._picks)))

    def _counts(self) -> Records:
        """In the order of the finished games."""
        deals, parts, steps = zip(*self._starts, strict=True)
        rows, columns = np.concatenate(parts), np.repeat(steps, list(map(len, parts)))
        counts = np.empty((len(rows), self.contest.rules.seats), COUNTS)
        count_behaviour(Positions.joined(deals).states, self._pick_table(), rows, columns, counts)
        return counts[np.argsort(rows, kind="stable")]

    def _count_moves(self, turn: Turn) -> None:
        seats, picks = turn.before.seat, block(turn.before.observation, "picks")
        begins = (seats != self._movers[turn.rows]) | ~picks.any(1)
        self._moves += np.bincount(
            self.seating[turn.rows, seats][begins], minlength=len(self._moves)
        )
        self._movers[turn.rows] = seats

    def _finished_games(self, turn: Turn) -> Games:
        ended = turn.after.deal_done
        rows, before, last = turn.rows[ended], select(turn.before, ended), select(turn.after, ended)
        dealers = (
            before.seat + block(before.observation, "dealer").argmax(1)
        ) % self.contest.rules.seats
        roles = np.where(last.dealer_side, ROLES.index("friend"), ROLES.index("opponent"))
        roles[np.arange(len(rows)), dealers] = ROLES.index("dealer")
        return Games(
            self.numbers[rows],
            np.full(len(rows), self.shard.rotation),
            self.seating[rows],
            np.rint(last.rewards * REWARD_UNIT).astype(np.int64),
            roles,
            (last.points * ~last.dealer_side).sum(1),
            last.match_winners,
        )

    def _pick_table(self) -> NDArray[np.int16]:
        """[row, step]. A row moves in every step until it is done, and has -1 from then on."""
        table = np.full((len(self.seeds), len(self._picks)), -1, np.int16)
        for column, (rows, actions) in enumerate(self._picks):
            table[rows, column] = actions
        return table

    def _actions(self) -> list[list[int]]:
        return [row[row >= 0].tolist() for row in self._pick_table()]

    def _replayed(self, row: int, actions: list[int]) -> Game | Match:
        if not self.contest.matches:
            replay(game := Game.draw(self.seeds[row], rules=self.contest.rules), actions)
            return game
        match, left = Match(self.seeds[row], self.contest.rules), iter(actions)
        replay(match.game, left)
        while match.game.result and not match.winners:
            replay(match.next_deal(), left)
        return match

    def _notes(self, row: int) -> JsonObject:
        seated = [self.contest.players[player] for player in self.seating[row]]
        hashes = [each.sha256 for each in seated]
        return {"players": [each.name for each in seated]} | (
            {"model_sha256": hashes} if any(hashes) else {}
        )

    def _failure(self, error: AgentError) -> BotFailure:
        played = self._replayed(error.row, self._actions()[error.row])
        message = self.contest.describe(error)
        return BotFailure(
            message, played.to_record(self._notes(error.row) | {"failure": message}).to_json()
        )


def play_shard(contest: Contest, shard: Shard, on_call: Callable[[int | None], None]) -> Results:
    seeded = global_seeds(contest.seed, shard.numbers.start, shard.rotation)
    with seeded, terms(MOVE_SECONDS, shard.rotation):
        return _Playing(contest, shard, on_call).play()
