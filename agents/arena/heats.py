"""Playing a heat: some of a contest's deals or matches, in one rotation, with players of its own."""

import contextlib
import random
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from shengji_env import SEATS, AgentError, BatchEnv, Game, Match, block
from shengji_env.arrays import Actions, Flags, Floats, Integers, JsonObject, Rows, Seating, select
from shengji_env.envs.playing import Turn, replay

from .contest import Contest, deal_seed

REWARD_UNIT = 3  # every reward is a whole number of thirds
ROLES = ("dealer", "friend", "opponent")


class BotFailure(ValueError):
    """A player raised or picked an illegal action. `record` stands where it was to move."""

    def __init__(self, message: str, record: str) -> None:
        super().__init__(message, record)
        self.message, self.record = message, record

    def __str__(self) -> str:
        return self.message


class Heat(NamedTuple):
    numbers: range  # of the deals or matches
    rotation: int


class Games(NamedTuple):
    """A row for each finished game."""

    number: Integers  # of its deal or match
    rotation: Integers
    seating: Seating  # an index into the players
    rewards: Integers  # [games, 6], in REWARD_UNITs
    roles: Integers  # [games, 6]: an index into ROLES
    opponent_points: Integers
    won_match: Flags  # [games, 6]: set in a match's last deal


class Results(NamedTuple):
    games: Games
    seconds: Floats  # by player
    moves: Integers


def joined_games(parts: list[Games]) -> Games:
    """In order of number and rotation; a match's deals stay in theirs."""
    games = Games(*map(np.concatenate, zip(*parts, strict=True)))
    return select(games, np.lexsort((games.rotation, games.number)))


@contextlib.contextmanager
def global_seeds(*seed: int) -> Iterator[None]:
    """So that bots which use the global generators repeat too."""
    saved = random.getstate(), np.random.get_state()
    words = np.random.SeedSequence(seed).generate_state(4)
    random.seed(words.tobytes())
    np.random.seed(words)
    try:
        yield
    finally:
        random.setstate(saved[0])
        np.random.set_state(saved[1])


class _Playing:
    def __init__(self, contest: Contest, heat: Heat, on_call: Callable[[int | None], None]) -> None:
        self.contest, self.heat, self.numbers = contest, heat, np.array(heat.numbers)
        self.seeds = deal_seed(contest.seed, 0) + self.numbers
        self.lineup = contest.new_lineup(np.full(len(self.seeds), heat.rotation), on_call)
        self.seating = contest.players_in(self.lineup)
        self._movers = np.full(len(self.seeds), -1)
        self._moves = np.zeros(len(contest.players), np.int64)
        self._picks: list[tuple[Rows, Actions]] = []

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
        try:
            lineup.start_deals(np.arange(len(self.seeds)), batch.deal_seeds)
            for turn in lineup.play(batch, step):
                self._picks.append((turn.rows, turn.actions))
                self._count_moves(turn)
                if turn.after.deal_done.any():
                    finished.append(self._finished_games(turn))
        except AgentError as error:
            raise self._failure(error) from error.__cause__
        if contest.save_games:
            kind = "match" if contest.matches else "deal"
            for row, actions in enumerate(self._actions()):
                name = f"{kind}-{self.numbers[row]:06}-{self.heat.rotation}.json"
                self._replayed(row, actions).save(contest.save_games / name, self._notes(row))
        seconds = np.bincount(contest.owners, lineup.seconds).astype(float)
        return Results(joined_games(finished), seconds, self._moves)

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
        dealers = (before.seat + block(before.observation, "dealer").argmax(1)) % SEATS
        roles = np.where(last.dealer_side, ROLES.index("friend"), ROLES.index("opponent"))
        roles[np.arange(len(rows)), dealers] = ROLES.index("dealer")
        return Games(
            self.numbers[rows],
            np.full(len(rows), self.heat.rotation),
            self.seating[rows],
            np.rint(last.rewards * REWARD_UNIT).astype(np.int64),
            roles,
            (last.points * ~last.dealer_side).sum(1),
            last.match_winners,
        )

    def _actions(self) -> list[list[int]]:
        table = np.full((len(self.seeds), len(self._picks)), -1, np.int16)
        for column, (rows, actions) in enumerate(self._picks):
            table[rows, column] = actions
        return [row[row >= 0].tolist() for row in table]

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
        return {"players": [self.contest.names[player] for player in self.seating[row]]}

    def _failure(self, error: AgentError) -> BotFailure:
        played = self._replayed(error.row, self._actions()[error.row])
        message = self.contest.describe(error)
        return BotFailure(
            message, played.to_record(self._notes(error.row) | {"failure": message}).to_json()
        )


def play_heat(contest: Contest, heat: Heat, on_call: Callable[[int | None], None]) -> Results:
    with global_seeds(contest.seed, heat.numbers.start, heat.rotation):
        return _Playing(contest, heat, on_call).play()
