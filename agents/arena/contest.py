"""Playing one chunk of a contest: some deals or matches, each in all six rotations."""

import contextlib
import dataclasses
import functools
import random
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from shengji_env import SEATS, Agent, AgentError, BatchEnv, Game, Lineup, Match, Rules, Step, block
from shengji_env.arrays import select, store
from shengji_env.engine.batch import DRAWN_SEED_BIT
from shengji_env.game.notation import whole_number

from ..registry import load

# A contest's seed and a deal's number share the bits below the one that training's deals have set.
MOST_DEALS = 2**30
LARGEST_SEED = DRAWN_SEED_BIT // MOST_DEALS - 1
REWARD_UNIT = 3  # every reward is a whole number of thirds
ROLES = ("dealer", "friend", "opponent")

Player = str | Callable[[], Agent]


def deal_seed(seed: int, number: int) -> int:
    """`Game.draw(deal_seed(seed, number))` is that deal of a contest; or `Match(...)`, that match."""
    return whole_number(seed, "the seed", 0, LARGEST_SEED) * MOST_DEALS + number


class BotFailure(ValueError):
    """A player raised or picked an illegal action. `record` stands where it was to move."""

    def __init__(self, message: str, record: str) -> None:
        super().__init__(message, record)
        self.message, self.record = message, record

    def __str__(self) -> str:
        return self.message


class Games(NamedTuple):
    """A row for each finished game."""

    number: Any  # of its deal or match
    rotation: Any
    seating: Any  # [games, 6]: an index into the players
    rewards: Any  # [games, 6], in REWARD_UNITs
    roles: Any  # [games, 6]: an index into ROLES
    opponent_points: Any
    won_match: Any  # [games, 6]: set in a match's last deal


class Chunk(NamedTuple):
    games: Games
    seconds: Any  # by player
    moves: Any


@dataclasses.dataclass(frozen=True)
class Contest:
    """In rotation r, seat s is taken by `players[lineup[(s - r) % 6]]`."""

    players: tuple[Player, ...]
    lineup: tuple[int, ...] = (0, 1, 1, 1, 1, 1)
    seed: int = 0
    rules: Rules = dataclasses.field(default_factory=Rules)
    matches: bool = False
    save_games: Path | None = None

    @property
    def names(self) -> list[str]:
        return [
            each if isinstance(each, str) else f"player {index}"
            for index, each in enumerate(self.players)
        ]

    def new_lineup(self) -> Lineup:
        return Lineup(
            [
                functools.partial(load, each) if isinstance(each, str) else each
                for each in self.players
            ]
        )

    def seating(self, rotations: Any) -> Any:
        return np.array(self.lineup)[(np.arange(SEATS) - rotations[:, None]) % SEATS]


@contextlib.contextmanager
def _global_seeds(seed: int) -> Iterator[None]:
    """So that bots which use the global generators repeat too."""
    saved = random.getstate(), np.random.get_state()
    random.seed(seed)
    np.random.seed(divmod(seed, 2**32))
    try:
        yield
    finally:
        random.setstate(saved[0])
        np.random.set_state(saved[1])


def replay(game: Game, actions: Any) -> None:
    """Make a batch's picks in a game, and the forced ones that the batch played inside."""
    for action in (*actions, None):
        while len(legal := game.legal_actions()) == 1:
            game.step(legal[0])
        if action is not None:
            game.step(action)


class _Table:
    """Fresh players for each chunk, so that no figure depends on which process played it."""

    def __init__(self, contest: Contest, numbers: range) -> None:
        self.contest, self.lineup = contest, contest.new_lineup()
        self.numbers = np.repeat(numbers, SEATS)
        self.rotations = np.tile(np.arange(SEATS), len(numbers))
        self.seeds = deal_seed(contest.seed, 0) + self.numbers
        self.lineup.seat(contest.seating(self.rotations))
        self.batch = BatchEnv(
            len(self.seeds), rules=contest.rules, autoreset=False, history=self.lineup.wants_history
        )
        self.moves = np.zeros(len(contest.players), int)
        self.matches = (
            [Match(seed, contest.rules) for seed in self.seeds] if contest.matches else []
        )
        self._turns: list[tuple[Any, Any]] = []

    def play_deals(self) -> Games:
        rows = np.arange(len(self.seeds))
        games = self._play(self.batch.reset(deal_seeds=self.seeds), rows, self.seeds)
        if self.contest.save_games:
            for row, actions in enumerate(self._actions()):
                self._save(row, self._caught_up(row, actions))
        return games

    def play_matches(self) -> Games:
        rounds: list[Games] = []
        rows: Any = np.arange(len(self.seeds))
        while len(rows):
            matches = [self.matches[row] for row in rows]
            step = self.batch.reset(
                games=[match.game for match in matches], rows=rows if rounds else None
            )
            rounds.append(
                self._play(step, rows, [match.deal_seed(len(rounds)) for match in matches])
            )
            actions = self._actions()
            for index, (row, match) in enumerate(zip(rows, matches, strict=True)):
                self._caught_up(row, actions[row])
                rounds[-1].won_match[index, match.winners] = True
                if not match.winners:
                    match.next_deal()
                elif self.contest.save_games:
                    self._save(row, match)
            rows = rows[~rounds[-1].won_match.any(1)]
        games = Games(*map(np.concatenate, zip(*rounds, strict=True)))
        order = np.lexsort((games.rotation, games.number))
        return Games(*[column[order] for column in games])

    def _play(self, step: Step, rows: Any, seeds: Any) -> Games:
        last, self._turns = self.batch.new_buffers(), []
        mover = np.full(len(self.seeds), -1)
        try:
            self.lineup.start_deals(rows, seeds)
            for turn in self.lineup.play(self.batch, step, rows):
                self._turns.append((turn.rows, turn.actions))
                seats, seen = turn.before.seat, turn.before.observation
                begins = (seats != mover[turn.rows]) | ~block(seen, "picks").any(1)
                self.moves += np.bincount(
                    self.lineup.seating[turn.rows, seats][begins], minlength=len(self.moves)
                )
                mover[turn.rows] = seats
                if turn.after.done.any():
                    store(last, turn.rows[turn.after.done], select(turn.after, turn.after.done))
        except AgentError as error:
            raise self._failure(error) from error.__cause__
        last = select(last, rows)
        dealers = (last.seat + block(last.observation, "dealer").argmax(1)) % SEATS
        roles = np.where(last.dealer_side, ROLES.index("friend"), ROLES.index("opponent"))
        roles[np.arange(len(rows)), dealers] = ROLES.index("dealer")
        return Games(
            self.numbers[rows],
            self.rotations[rows],
            self.lineup.seating[rows],
            np.rint(last.rewards * REWARD_UNIT).astype(int),
            roles,
            (last.points * ~last.dealer_side).sum(1),
            np.zeros((len(rows), SEATS), bool),
        )

    def _actions(self) -> list[Any]:
        table = np.full((len(self.seeds), len(self._turns)), -1)
        for column, (rows, actions) in enumerate(self._turns):
            table[rows, column] = actions
        return [row[row >= 0] for row in table]

    def _caught_up(self, row: int, actions: Any) -> Game | Match:
        if self.matches:
            replay(self.matches[row].game, actions)
            return self.matches[row]
        game = Game.draw(self.seeds[row], rules=self.contest.rules)
        replay(game, actions)
        return game

    def _notes(self, row: int) -> dict[str, Any]:
        return {"players": [self.contest.names[player] for player in self.lineup.seating[row]]}

    def _save(self, row: int, played: Game | Match) -> None:
        assert self.contest.save_games
        name = f"{'match' if self.matches else 'deal'}-{self.numbers[row]:06}-{self.rotations[row]}.json"
        played.save(self.contest.save_games / name, self._notes(row))

    def _failure(self, error: AgentError) -> BotFailure:
        played = self._caught_up(error.row, self._actions()[error.row])
        message = f"{self.contest.names[error.player]} {error.problem}"
        return BotFailure(
            message, played.to_record(self._notes(error.row) | {"failure": message}).to_json()
        )


def play_chunk(contest: Contest, numbers: range) -> Chunk:
    with _global_seeds(deal_seed(contest.seed, numbers.start)):
        table = _Table(contest, numbers)
        games = table.play_matches() if contest.matches else table.play_deals()
    return Chunk(games, table.lineup.seconds, table.moves)
