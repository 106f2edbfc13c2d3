"""Agents seated at a batch of deals: the one loop behind the arena, data sets and sparring."""

import hashlib
import time
import traceback
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..arrays import select
from ..engine.constants import ACTIONS, SEATS
from ..game.game import Game
from .agent import Agent
from .batch_env import BatchEnv, Step

CALLER = -1  # in a seating: the caller chooses this seat's actions


class AgentError(RuntimeError):
    """A player raised or chose an illegal action, in the deal at `row`."""

    def __init__(self, player: int, row: int, problem: str) -> None:
        super().__init__(player, row, problem)
        self.player, self.row, self.problem = player, row, problem

    def __str__(self) -> str:
        return f"player {self.player} {self.problem}"


class Turn(NamedTuple):
    rows: Any  # the deals that moved
    before: Step
    actions: Any
    after: Step


def is_shared(agent: Agent) -> bool:
    """Only a batch agent with no `start_deal` serves many seats: any other might remember hands."""
    return hasattr(agent, "act_batch") and not hasattr(agent, "start_deal")


class Lineup:
    """`makers` build the players; `seating[deal, seat]` is an index into them, or CALLER."""

    def __init__(self, makers: Sequence[Callable[[], Agent]]) -> None:
        self._makers = makers
        self.agents = [make() for make in makers]
        self.wants_history = any(getattr(agent, "wants_history", False) for agent in self.agents)
        self._instances: dict[tuple[int, int, int], Agent] = {}
        self.seat(np.empty((0, SEATS), int))

    def seat(self, seating: Any) -> None:
        """Seat the players, and start their clocks again."""
        self.seating = np.asarray(seating)
        self._seeds = np.zeros(self.seating.shape, np.int64)
        self.seconds = np.zeros(len(self.agents))
        self.decisions = np.zeros(len(self.agents), int)

    def start_deals(self, rows: Any, deal_seeds: Any) -> None:
        """Seed each seat from its deal, whatever else is in the batch."""
        # A one-way hash, so that no agent can work back from its seed to the deck.
        digests = b"".join(
            hashlib.blake2b(b"%d" % seed, digest_size=8 * SEATS).digest() for seed in deal_seeds
        )
        self._seeds[rows] = np.frombuffer(digests, "<u8").reshape(-1, SEATS) >> 2
        for player, agent in enumerate(self.agents):
            if hasattr(agent, "start_deal"):
                for index, seat in np.argwhere(self.seating[rows] == player):
                    row = int(rows[index])
                    instance: Any = self._instance(player, row, seat)
                    _guarded(player, row, instance.start_deal, int(self._seeds[row, seat] % 2**32))

    def act(self, step: Step, rows: Any) -> Any:
        """An action for each row of `step`, which reports on these deals; CALLER for the caller's."""
        actions = np.full(len(rows), CALLER, np.int64)
        players = self.seating[rows, step.seat]
        for player in range(len(self.agents)):
            chosen = np.flatnonzero(players == player)
            if len(chosen):
                part = step if len(chosen) == len(rows) else select(step, chosen)
                started = time.perf_counter()
                actions[chosen] = self._ask(player, part, rows[chosen])
                self.seconds[player] += time.perf_counter() - started
                self.decisions[player] += len(chosen)
        self._seeds[rows, step.seat] += 1
        return actions

    def act_in(self, game: Game) -> int:
        """The action of the seat to move in one game, which is seated as deal 0."""
        seen = {
            key: array[None] for key, array in game.observe(game.seat, self.wants_history).items()
        }
        step = Step(
            seat=np.array([game.seat]),
            done=None,
            rewards=None,
            points=None,
            dealer_side=None,
            **seen,
        )
        return int(self.act(step, np.zeros(1, int))[0])

    def play(self, batch: BatchEnv, step: Step, rows: Any = None) -> Iterator[Turn]:
        """Play each deal until it ends or the caller is to move. `step` reports on `rows`."""
        rows = np.arange(batch.num_envs) if rows is None else rows
        while True:
            moving = ~step.done & (self.seating[rows, step.seat] != CALLER)
            if not moving.any():
                return
            if not moving.all():
                rows, step = rows[moving], select(step, moving)
            actions = self.act(step, rows)
            after = batch.step(actions, rows=rows)
            yield Turn(rows, step, actions, after)
            step = after

    def _instance(self, player: int, row: int, seat: int) -> Agent:
        key = (player, int(row), int(seat))
        if key not in self._instances:
            self._instances[key] = _guarded(player, row, self._makers[player])
        return self._instances[key]

    def _ask(self, player: int, step: Step, rows: Any) -> Any:
        # A copy, since the agent may write on what it is given.
        masks = step.action_mask.copy()
        if is_shared(self.agents[player]):
            actions = self._ask_shared(player, step, rows)
        else:
            actions = np.array(
                [self._ask_one(player, step, index, row) for index, row in enumerate(rows)]
            )
        legal = (actions >= 0) & (actions < ACTIONS)
        legal &= masks[np.arange(len(rows)), np.where(legal, actions, 0)] != 0
        if not legal.all():
            index = legal.argmin()
            raise AgentError(
                player, int(rows[index]), f"picked the illegal action {actions[index]}"
            )
        return actions

    def _ask_one(self, player: int, step: Step, index: int, row: int) -> int:
        agent = self._instance(player, row, step.seat[index])
        # Copies, since a row's `.base` holds the other seats' observations.
        seen = {
            "observation": step.observation[index].copy(),
            "action_mask": step.action_mask[index].copy(),
        }
        if getattr(agent, "wants_history", False):
            seen["history"] = step.history[index].copy()
        return int(_integers(player, row, _guarded(player, row, agent.act, seen), ()))

    def _ask_shared(self, player: int, step: Step, rows: Any) -> Any:
        agent: Any = self.agents[player]
        method, arguments = agent.act_batch, [step.observation, step.action_mask]
        if getattr(agent, "wants_history", False):
            arguments.append(step.history)
        elif hasattr(agent, "act_seeded"):
            method = agent.act_seeded
            arguments.append(self._seeds[rows, step.seat])
        try:
            actions = _guarded(player, rows[0], method, *arguments)
        except AgentError:
            for index, row in enumerate(rows):  # find the deal at fault
                _guarded(player, row, method, *[each[index : index + 1] for each in arguments])
            raise
        return _integers(player, rows[0], actions, rows.shape)


def _guarded(player: int, row: int, function: Callable[..., Any], *arguments: Any) -> Any:
    try:
        return function(*arguments)
    except Exception as error:
        place = traceback.extract_tb(error.__traceback__)[-1]
        problem = f"raised {error!r} at {Path(place.filename).name}:{place.lineno}"
        raise AgentError(player, int(row), problem) from error


def _integers(player: int, row: int, returned: Any, shape: tuple[int, ...]) -> Any:
    actions = _guarded(player, row, np.asarray, returned)
    if actions.shape != shape or actions.dtype.kind not in "iu":
        wanted = f"{shape[0]} actions" if shape else "an action"
        shown = " ".join(repr(returned).split())[:60]
        raise AgentError(player, int(row), f"returned {shown} in place of {wanted}")
    return actions
