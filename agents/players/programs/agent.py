"""The agent that stands for a program in one seat of one deal."""

import functools

import numpy as np
import pydantic_core

from shengji_env import View, action_text
from shengji_env.arrays import Seen
from shengji_env.envs.whole_moves import Refused, WholeMoves
from shengji_env.seeds import derive_seed, seed_number

from .messages import request
from .program import Program

_text_of = functools.cache(action_text)


class ProgramAgent(WholeMoves):
    """It is cheap to build, since all the agents of a program share its processes."""

    def __init__(self, program: Program, seed: int | None = 0) -> None:
        super().__init__()
        self._program, self.name, self._wants = program, program.name, program.wants
        self.wants_history, self.wants_state = "history" in self._wants, "state" in self._wants
        self.start_deal(seed_number(seed))

    def start_deal(self, seed: int) -> None:
        super().start_deal(seed)
        self._seed, self._requests, self._seconds = seed, 0, 0.0
        self._move: object = None  # the one that those seconds were spent on

    def ask(self, observation: Seen, refusal: str | None) -> int:
        view = View.from_observation(observation)
        actions = np.flatnonzero(observation["action_mask"]).tolist()
        legal = {_text_of(action, view.phase): action for action in actions}
        self._requests += 1
        fields = {"seed": derive_seed(self._seed, self._requests) % 2**32, "legal": [*legal]}
        fields |= request(view.refused(refusal) if refusal else view, observation, self._wants)
        if (move := (view.phase, view.hand, view.bid, fields["after_packet"])) != self._move:
            self._move, self._seconds = move, 0.0
        line = pydantic_core.to_json(fields) + b"\n"
        answer, self._seconds = self._program.ask(view.seat, line, self._seconds)
        if answer.move is not None:
            return self.begin(answer.move, observation)
        if answer.pick not in legal:
            raise Refused(f"The pick {answer.pick!r:.200} was refused: it is not in legal.")
        return legal[answer.pick]
