"""Who can sit at the actor's deals."""

import dataclasses
from collections.abc import Callable
from typing import TypeVar, cast

import numpy as np

from shengji_env import CALLER, SEATS, Agent, AgentError, Lineup, Step
from shengji_env.arrays import (
    AllSeeingStates,
    Floats,
    Histories,
    Masks,
    Observations,
    as_array,
)
from shengji_env.envs.contracts import ScoresActions
from shengji_env.game.stream import logged_events, public_events

from ..models.playable import Header, Playable
from ..networks.inputs import Needs, PolicyInputs, guarded, hiding, policy_inputs
from ..networks.network import Allocate, Network, Remembers
from .buffers import Batch
from .kernels.records import ASKED, BASELINE, HEURISTIC
from .recall import Recall

Returned = TypeVar("Returned")


@dataclasses.dataclass
class Player:
    """It makes its best pick; or with a temperature, samples softmax(logits / temperature)."""

    name: str
    temperature: float = 0.0
    rule: int = ASKED
    needs: Needs = dataclasses.field(default=Needs(0))
    batch_size: int = 256
    thread_safe: bool = True  # if not, only the thread that called the actor asks it
    pinned: Allocate | None = None  # as a network's
    repeats: bool = False  # its logits depend on its seat's view alone
    memory_size: int = 0  # the floats that it keeps for each of its seats
    # By the name of a phase: the number of another player, who has its seats in that phase.
    stand_ins: dict[str, int] = dataclasses.field(default_factory=dict)

    def begin(self, lanes: int) -> None:
        """Hear that deals are about to be played, in so many lanes."""

    def logits(self, batch: Batch) -> Floats:
        """Return a logit for each of the batch's actions."""
        raise NotImplementedError


class RulePlayer(Player):
    """`heuristic` or `baseline`, which pick inside compiled code."""

    def __init__(self, name: str, temperature: float = 0.0) -> None:
        super().__init__(name, temperature, {"heuristic": HEURISTIC, "baseline": BASELINE}[name])


class NetworkPlayer(Player):
    """Its memory of a seat is the rows of the log that it has read, and then the network's own."""

    def __init__(self, name: str, network: Network, header: Header, temperature: float) -> None:
        needs = network.needs | Needs.FEATURES if header.avoids_hopeless_throws else network.needs
        super().__init__(name, temperature, ASKED, needs, network.batch_size, network.thread_safe)
        self._network, self._header = cast(Remembers, network), header
        self.pinned = network.pinned
        self.repeats = not needs & (Needs.LOGS | Needs.STATES)
        if Needs.MEMORY in needs:
            self.memory_size, self._recall = 1 + self._network.memory_size, Recall(self._network)

    @classmethod
    def of(cls, model: Playable, temperature: float, name: str = "the model") -> "NetworkPlayer":
        return cls(name, model.policy, model.header, temperature)

    def logits(self, batch: Batch) -> Floats:
        if not self.memory_size:
            return self.logits_for(batch.inputs)
        assert batch.positions and batch.memories is not None
        (states, logs), where = (
            batch.positions.memory,
            (batch.decisions["lane"], batch.decisions["seat"]),
        )
        kept = batch.memories[where]
        unread = logged_events(states, logs, *where, kept[:, 0].astype(int))
        kept[:, 0], kept[:, 1:] = (
            logs["count"][where[0]],
            self._network.remember(unread, kept[:, 1:]),
        )
        batch.memories[where] = kept
        return self.logits_for(batch.inputs._replace(memory=kept[:, 1:]))

    def inputs_for(
        self,
        observations: Observations,
        masks: Masks,
        histories: Histories | None,
        states: AllSeeingStates | None,
    ) -> PolicyInputs[np.ndarray]:
        """Outside the actor no deal carries a memory, so it is worked out from the history."""
        inputs = policy_inputs(self.needs, observations, masks, histories, states)
        if not self.memory_size or histories is None:
            return inputs
        return inputs._replace(memory=self._recall.memories(public_events(observations, histories)))

    def logits_for(self, inputs: PolicyInputs[np.ndarray]) -> Floats:
        logits = self._network(hiding(inputs, self._header.hidden_features))
        return guarded(logits, inputs) if self._header.avoids_hopeless_throws else logits


class AgentPlayer(Player):
    """Any agent, seated and checked as in the arena. All its logits but its pick's are -inf.

    With `wants_scores`, an agent that scores batches of actions gives those as its logits instead.
    """

    def __init__(self, name: str, make: Callable[[], Agent], wants_scores: bool = False) -> None:
        super().__init__(name, needs=Needs.OBSERVATIONS, batch_size=1024, thread_safe=False)
        self._lineup = self._named_on_failure(lambda: Lineup([make]))
        self._offered = offered = self._lineup.abilities[0]
        self._gives_scores = wants_scores and offered.scores and offered.batches
        if offered.history:
            self.needs |= Needs.HISTORY
        if offered.all_seeing:
            self.needs |= Needs.STATES

    def begin(self, lanes: int) -> None:
        self._lineup.seat(np.full((lanes, SEATS), CALLER))
        self._deal_in_lane = np.full(lanes, -1)

    def logits(self, batch: Batch) -> Floats:
        inputs, decisions = batch.inputs, batch.decisions
        if len(new := decisions[self._deal_in_lane[decisions["lane"]] != decisions["deal"]]):
            assert batch.seats_of
            seated, seeds = batch.seats_of(new["deal"])
            self._deal_in_lane[new["lane"]] = new["deal"]
            self._lineup.seating[new["lane"]] = np.where(seated, 0, CALLER)
            self._named_on_failure(lambda: self._lineup.start_deals(new["lane"], seeds))
        if self._gives_scores:
            return self._scores(inputs)[inputs.rows, inputs.actions]
        seen = {"observation": inputs.observations, "action_mask": inputs.masks}
        seen |= {"history": inputs.history, "seat": decisions["seat"]}
        step = Step._make(map(seen.get, Step._fields))
        lanes = decisions["lane"]
        picked = self._named_on_failure(lambda: self._lineup.act(step, lanes, inputs.states))
        return np.where(inputs.actions == picked[inputs.rows], np.float32(0), -np.inf)

    def _scores(self, inputs: PolicyInputs[np.ndarray]) -> Floats:
        extras = {"history": inputs.history, "state": inputs.states}
        given = inputs.observations, inputs.masks, *(extras[key] for key in self._offered.extras)
        agent = cast(ScoresActions, self._lineup.agents[0])
        returned = agent.score_actions(*(given if self._offered.harmless else map(np.copy, given)))
        scores = as_array(returned, f"the scores of {self.name}").astype(np.float32, copy=False)
        if scores.shape != inputs.masks.shape:
            raise ValueError(f"{self.name} must give scores of shape (N, 217), not {scores.shape}")
        return scores

    def _named_on_failure(self, call: Callable[[], Returned]) -> Returned:
        try:
            return call()
        except AgentError as error:
            raise ValueError(f"{self.name} {error.problem}") from None
