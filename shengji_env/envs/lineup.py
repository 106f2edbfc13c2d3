"""Players seated at a batch of deals: who is asked, with what, and whether the answer will do."""

import copy
import functools
import hashlib
import time
import traceback
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TypeVar, cast

import numpy as np

from ..arrays import Actions, AllSeeingStates, Array, Flags, Rows, Seating, Seats, Seeds, as_array
from ..engine.constants import ACTIONS, SEATS
from ..game.game import Game
from .batch_env import BatchEnv, Step
from .contracts import Agent, KeepsState, MovesWhole, abilities_of
from .playing import Turn, play_on
from .whole_moves import PlayerFailed, as_agent

CALLER = -1  # in a seating: the caller chooses this seat's actions

Returned = TypeVar("Returned")
Shown = dict[str, Array]  # the keys of an observation, with a row for each decision


class AgentError(RuntimeError):
    """A player raised or chose an illegal action, in the deal at `row`."""

    def __init__(self, player: int, row: int, problem: str) -> None:
        super().__init__(player, row, problem)
        self.player, self.row, self.problem = player, row, problem

    def __str__(self) -> str:
        return f"player {self.player} {self.problem}"


def describe_failure(error: BaseException) -> str:
    """What a user's code did, and where. `sys.exit()` is a failure like any other."""
    if isinstance(error, PlayerFailed):
        return error.problem
    place = traceback.extract_tb(error.__traceback__)[-1]
    what = (
        f"called sys.exit({error.code!r})" if isinstance(error, SystemExit) else f"raised {error!r}"
    )
    return f"{what} at {Path(place.filename).name}:{place.lineno}"


def copier_of(agent: Agent) -> Callable[[], Agent]:
    """A maker for a Lineup. A batch player keeps no state, so its copies may share its parts."""
    return functools.partial(copy.copy if abilities_of(agent).batches else copy.deepcopy, agent)


class Lineup:
    """`makers` build the players; `seating[deal, seat]` is an index into them, or CALLER.

    `on_call` is told which player's code is about to run, and None when it has returned.
    """

    def __init__(
        self,
        makers: Sequence[Callable[[], Agent | MovesWhole]],
        on_call: Callable[[int | None], None] | None = None,
    ) -> None:
        self._makers, self._on_call = makers, on_call
        self.agents = [self._made(player, 0) for player in range(len(makers))]
        self.abilities = [abilities_of(agent) for agent in self.agents]
        self.wants_history = any(each.history for each in self.abilities)
        self.wants_state = any(each.all_seeing for each in self.abilities)
        self._instances: dict[tuple[int, int, int], Agent] = {}
        self.seat(np.empty((0, SEATS), np.int64))

    def seat(self, seating: Seating) -> None:
        """Seat the players, and start their clocks again."""
        self.seating = np.asarray(seating)
        self._seeds = np.zeros(self.seating.shape, np.int64)
        self.seconds = np.zeros(len(self.agents))

    def start_deals(self, rows: Rows, deal_seeds: Seeds | Sequence[int]) -> None:
        """Seed each seat from its deal, whatever else is in the batch."""
        # A one-way hash, so that no agent can work back from its seed to the deck.
        digests = b"".join(
            hashlib.blake2b(b"%d" % seed, digest_size=8 * SEATS).digest() for seed in deal_seeds
        )
        by_seat = np.frombuffer(digests, "<u8").reshape(-1, SEATS) >> 2
        self._seeds[rows] = by_seat[:, : self.seating.shape[1]]
        for player, abilities in enumerate(self.abilities):
            if abilities.state:
                for index, seat in np.argwhere(self.seating[rows] == player):
                    row = int(rows[index])
                    instance = cast(KeepsState, self.instance(player, row, seat))
                    self._guarded(
                        player, row, instance.start_deal, int(self._seeds[row, seat] % 2**32)
                    )

    def act(self, step: Step, rows: Rows, states: AllSeeingStates | None = None) -> Actions:
        """An action for each row of `step`, which reports on these deals; CALLER for the caller's.

        `states` has the same rows, and is needed only if a player `wants_state`.
        """
        actions = np.full(len(rows), CALLER, np.int64)
        players = self.seating[rows, step.seat]
        for player in range(len(self.agents)):
            chosen = (players == player).nonzero()[0]
            if len(chosen):
                started = time.perf_counter()
                shown = self._shown(player, step, states, chosen)
                actions[chosen] = self._ask(player, shown, rows[chosen], step.seat[chosen])
                self.seconds[player] += time.perf_counter() - started
        self._seeds[rows, step.seat] += 1
        return actions

    def act_in(self, game: Game) -> int | None:
        """The action of the seat to move in one game, seated as deal 0; None for the caller's."""
        if self.seating[0, game.seat] == CALLER:
            return None
        seen = game.observe(game.seat, self.wants_history)
        columns = dict.fromkeys(Step._fields) | {"seat": game.seat} | seen
        step = Step._make(None if each is None else np.array([each]) for each in columns.values())
        states = game.state()[None] if self.wants_state else None
        return int(self.act(step, np.zeros(1, np.int64), states)[0])

    def play(self, batch: BatchEnv, step: Step, rows: Rows | None = None) -> Iterator[Turn]:
        """Play each row until it is done or the caller is to move. `step` reports on `rows`."""

        def choose(step: Step, rows: Rows) -> Actions:
            return self.act(step, rows, batch.state(rows) if self.wants_state else None)

        for turn in play_on(batch, step, choose, rows, self.callers_turn):
            yield turn
            self.start_next_deals(batch, turn.after, turn.rows)

    def start_next_deals(self, batch: BatchEnv, step: Step, rows: Rows) -> None:
        """Tell the players of the deals that this step began within matches."""
        if batch.episode == "match" and len(begun := rows[step.deal_done & ~step.done]):
            self.start_deals(begun, batch.deal_seeds[begun])

    def callers_turn(self, step: Step, rows: Rows) -> Flags:
        return self.seating[rows, step.seat] == CALLER

    def refusals(self) -> list[int]:
        """Count, for each player, the answers that it was asked for again."""
        counts = [0] * len(self.agents)
        for (player, _, _), instance in self._instances.items():
            counts[player] += getattr(instance, "refused_answers", 0)
        return counts

    def _made(self, player: int, row: int) -> Agent:
        return as_agent(self._guarded(player, row, self._makers[player]))

    def instance(self, player: int, row: int, seat: int) -> Agent:
        """Return the agent in this seat, of a player that does not act in batches."""
        key = (player, int(row), int(seat))
        if key not in self._instances:
            self._instances[key] = self._made(player, row)
        return self._instances[key]

    def _shown(
        self, player: int, step: Step, states: AllSeeingStates | None, chosen: Rows
    ) -> Shown:
        """Return these rows of what the player has asked to see, and nothing else."""
        shown: Shown = {}
        for key in ("observation", "action_mask", *self.abilities[player].extras):
            if (column := states if key == "state" else getattr(step, key)) is None:
                raise ValueError(f"a player wants the {key}, and these deals were given without it")
            shown[key] = column if len(chosen) == len(step.seat) else column.take(chosen, 0)
        return shown

    def _ask(self, player: int, shown: Shown, rows: Rows, seats: Seats) -> Actions:
        if self.abilities[player].batches:
            return self._ask_batch(player, shown, rows, seats)
        places = enumerate(zip(rows.tolist(), seats.tolist(), strict=True))
        return np.array([self._ask_one(player, shown, at, *place) for at, place in places])

    def _ask_one(self, player: int, shown: Shown, index: int, row: int, seat: int) -> int:
        agent = self.instance(player, row, seat)
        # Copies, since a player may write on them, and a row's `.base` holds other seats' cards.
        seen = {key: column[index].copy() for key, column in shown.items()}
        action = int(_integers(player, row, self._guarded(player, row, agent.act, seen), ()))
        if not (0 <= action < ACTIONS and shown["action_mask"][index, action]):
            raise AgentError(player, row, f"picked the illegal action {action}")
        return action

    def _ask_batch(self, player: int, shown: Shown, rows: Rows, seats: Seats) -> Actions:
        abilities, agent = self.abilities[player], self.agents[player]
        method = getattr(agent, "act_seeded" if abilities.seeds else "act_batch")

        def ask(arguments: list[Array], rows: Rows, seats: Seats) -> Actions:
            if not abilities.harmless:
                arguments = [each.copy() for each in arguments]
            if abilities.seeds:
                arguments.insert(2, self._seeds[rows, seats])
            return self._guarded(player, rows[0], method, *arguments)

        try:
            actions = ask([*shown.values()], rows, seats)
        except AgentError:
            for one in np.arange(len(rows))[:, None]:  # find the deal at fault
                ask([each[one] for each in shown.values()], rows[one], seats[one])
            raise
        actions = _integers(player, rows[0], actions, rows.shape)
        within = actions % ACTIONS
        legal = shown["action_mask"][np.arange(len(rows)), within] * (within == actions)
        if np.count_nonzero(legal) < len(rows):
            index = (legal == 0).argmax()
            problem = f"picked the illegal action {actions[index]}"
            raise AgentError(player, int(rows[index]), problem)
        return actions

    def _guarded(
        self, player: int, row: int, function: Callable[..., Returned], *arguments: object
    ) -> Returned:
        if self._on_call:
            self._on_call(player)
        try:
            return function(*arguments)
        except (Exception, SystemExit) as error:
            raise AgentError(player, int(row), describe_failure(error)) from error
        finally:
            if self._on_call:
                self._on_call(None)


def _integers(player: int, row: int, returned: object, shape: tuple[int, ...]) -> Actions:
    try:
        actions = as_array(returned, "actions")
    except ValueError:
        actions = np.empty(0)
    if actions.shape != shape or actions.dtype.kind not in "iu":
        wanted = f"{shape[0]} actions" if shape else "an action"
        shown = " ".join(repr(returned).split())[:60]
        raise AgentError(player, int(row), f"returned {shown} in place of {wanted}")
    return actions.astype(np.int64)
