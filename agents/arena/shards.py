"""Playing a shard: some of a contest's deals or matches, in one rotation, with players of its own."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from shengji_env import CALLER, AgentError, BatchEnv, Game, Match, Positions, Record, block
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
from shengji_env.game.credits import Mover, PackedCredits, credits_in
from shengji_env.seeds import global_seeds

from ..names import without_folders
from ..networks.network import joined
from ..players.programs import Overrun, terms
from .contest import Contest, deal_seed
from .kernels.behaviour import COUNTS, count_behaviour

REWARD_UNIT = 30  # every reward is a whole number of halves, fifths or thirds
ROLES = ("dealer", "friend", "opponent")
SLIPS = ("refusals", "stand_in_moves", "overruns")
_STAND_IN = Mover(name="random", kind="bot")


class BotFailure(ValueError):
    """A player failed in the deal or match of this `number`. `record` stands where it was to move.

    `report` covers the deals or matches before it, if there are any.
    """

    def __init__(self, message: str, record: str, number: int) -> None:
        super().__init__(message, record, number)
        self.message, self.record, self.number = message, record, number
        self.report: JsonObject | None = None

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
    games: Games | None  # if there was a failure, of the numbers before it
    totals: dict[str, Floats]  # of the seconds, the moves and each of SLIPS, by player
    failure: BotFailure | None
    problems: tuple[tuple[int, str], ...] = ()  # a player, and why a stand-in first moved for it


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
            self.numbers, np.full(len(self.seeds), shard.rotation), on_call, self._slip
        )
        self.seating = contest.players_in(self.lineup)
        self._movers = np.full(len(self.seeds), -1)
        self._totals = {key: np.zeros(len(self.lineup.agents)) for key in ("moves", *SLIPS)}
        self._failure: BotFailure | None = None
        self._standing = len(self.seeds)  # the rows before the first failure
        self._problems: dict[int, str] = {}
        self._stand_ins: dict[int, list[int]] = {}  # by row: the steps at which one took over
        self._picks: list[tuple[Rows, Actions]] = []
        self._starts: list[tuple[Positions, Rows, int]] = []  # deals, their rows, their first step

    def play(self) -> Results:
        contest, lineup, rotation, finished = self.contest, self.lineup, self.shard.rotation, []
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
        except AgentError as error:  # not in a move, so there is no going on
            self._fail(error)
            self._standing = 0
        totals = self._totals | {"seconds": lineup.seconds, "refusals": np.array(lineup.refusals())}
        by_player = {
            key: np.bincount(contest.owners, each).astype(float) for key, each in totals.items()
        }
        if not self._standing:
            return Results(None, by_player, self._failure)
        if contest.save_games:
            contest.save_games.mkdir(parents=True, exist_ok=True)
            for row, actions in enumerate(self._actions()[: self._standing]):
                path = contest.save_games / contest.record_name(self.numbers[row], rotation)
                self._record(row, actions).save(path)
        games = joined_games(finished)
        games = select(games, games.number <= self.numbers[self._standing - 1])
        counts = self._counts() if contest.stats else None
        return Results(
            games._replace(counts=counts), by_player, self._failure, (*self._problems.items(),)
        )

    def _slip(self, error: AgentError) -> None:
        self._totals["overruns"][error.player] += isinstance(error.__cause__, Overrun)
        if self.contest.stand_in:
            self._totals["stand_in_moves"][error.player] += 1
            self._problems.setdefault(int(self.contest.owners[error.player]), error.problem)
            self._stand_ins.setdefault(error.row, []).append(len(self._picks))
        else:
            self._fail(error)

    def _fail(self, error: AgentError) -> None:
        """Halt this row and the later ones. The earlier ones are played out, for the report."""
        message = self.contest.describe(error)
        record = self._record(error.row, self._actions()[error.row])
        self._failure = BotFailure(message, record.to_json(), int(self.numbers[error.row]))
        self._failure.__cause__, self._standing = error.__cause__, error.row
        self.lineup.seating[error.row :] = CALLER

    def _note_starts(self, batch: BatchEnv, rows: Rows) -> None:
        if self.contest.stats and len(rows):
            self._starts.append((batch.positions(rows), rows, len(self._picks)))

    def _counts(self) -> Records:
        """In the order of the finished games."""
        deals, parts, steps = zip(*self._starts, strict=True)
        rows, columns = np.concatenate(parts), np.repeat(steps, list(map(len, parts)))
        kept = np.argsort(rows, kind="stable")[: np.count_nonzero(rows < self._standing)]
        states = Positions.joined(deals).states[kept]
        counts = np.empty((len(kept), self.contest.rules.seats), COUNTS)
        count_behaviour(states, self._pick_table(), rows[kept], columns[kept], counts)
        return counts

    def _count_moves(self, turn: Turn) -> None:
        seats, picks = turn.before.seat, block(turn.before.observation, "picks")
        begins = (seats != self._movers[turn.rows]) | ~picks.any(1)
        players = self.lineup.seating[turn.rows, seats]
        moves = self._totals["moves"]
        moves += np.bincount(players - CALLER, begins, 1 + len(moves))[1:]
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

    def _record(self, row: int, actions: list[int]) -> Record:
        played = self._replayed(row, actions)
        names = [without_folders(self.contest.names[each]) for each in self.seating[row]]
        notes: JsonObject = {"players": names}
        if any(hashes := [self.contest.players[each].sha256 for each in self.seating[row]]):
            notes["model_sha256"] = hashes
        if row in self._stand_ins:
            credits = credits_in(played.to_record(notes), _games_of(played), names)
            for step in self._stand_ins[row]:
                *before, game = _games_of(self._replayed(row, actions[:step]))
                credits[len(before)][game.moves_made] = _STAND_IN
            notes["movers"] = PackedCredits.of(credits).model_dump()
        return played.to_record(notes)


def _games_of(played: Game | Match) -> list[Game]:
    return played.games if isinstance(played, Match) else [played]


def play_shard(
    contest: Contest, shard: Shard, playing: int, on_call: Callable[[int | None], None]
) -> Results:
    """`playing` counts the times that this process has played these deals before."""
    seeded = global_seeds(contest.seed, shard.numbers.start, shard.rotation)
    with seeded, terms(contest.move_seconds, playing):
        return _Playing(contest, shard, on_call).play()
