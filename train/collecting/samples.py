"""The decisions that the policy learns from, with their labels kept apart from its inputs."""

import dataclasses
import functools
from typing import NamedTuple

import numpy as np

from agents.actor import Batch
from agents.networks.inputs import Needs, PolicyInputs, policy_inputs
from agents.neural.running import TorchNetwork
from agents.neural.trainable import Module
from agents.neural.trial_inputs import trial_inputs
from shengji_env import Positions, block
from shengji_env.arrays import AllSeeingStates, Array, CardCounts, Floats, Records, Rows, records_in
from shengji_env.game.positions import memory_of
from shengji_env.game.stream import stream_lengths

from .. import tuning
from .kernels.dealing import LOG, STATE
from .kernels.keeping import PICK, choose_samples

HALVED = ("action", "situation")  # the warm start keeps these in half precision
_NO_FEATURES = np.empty((0, 0), np.float32)
_SAME_LOGITS = 5e-3  # a GPU's sums round differently in another batch


class Samples(NamedTuple):
    """N picks, which have M options in all."""

    picks: Records
    inputs: PolicyInputs[np.ndarray]  # a minibatch works out `rows`, `masks` and `memory` again
    targets: Floats  # [M]: the teacher's logits; or the forks' values, and NaN if not tried
    hidden: CardCounts | None = None  # [N, 7, 54]: the hands and the bottom, as labels
    states: AllSeeingStates | None = None  # for a critic in a loop of the user's own


class Origins(NamedTuple):
    """The columns of `Positions`, with records as bytes, which NumPy copies without the GIL."""

    states: Array
    logs: Array
    seat_states: Array | None

    @classmethod
    def of(cls, positions: Positions, rows: Rows) -> "Origins":
        (states, logs), memories = map(memory_of, positions.memory), positions.seat_states
        return cls(
            states.take(rows, 0),
            logs.take(rows, 0) if len(logs) else logs,
            None if memories is None else memories.take(rows, 0),
        )

    def positions(self) -> Positions:
        logs = records_in(self.logs, LOG) if len(self.logs) else None
        return Positions(records_in(self.states, STATE), logs, self.seat_states)


class Kept(NamedTuple):
    samples: Samples
    origins: Origins | None = None  # of those that have a fork


@dataclasses.dataclass(frozen=True)
class Keeper:
    """Takes the samples from each batch of the actor, on the actor's threads."""

    needs: Needs
    wants_labels: bool
    keeps_states: bool = False
    fork_share: float = 0.0
    thins: bool = False  # it keeps few of the near-certain picks
    prunes: bool = False  # it drops the negligible actions

    def of_policy(self, batch: Batch, logits: Floats, positions: Positions) -> Kept:
        decisions, inputs = batch.decisions, batch.inputs
        picks, (rows, forked) = np.empty(len(decisions), PICK), np.empty((2, len(decisions)), int)
        entries, targets = np.empty(len(logits), np.int64), np.empty_like(logits)
        described = _NO_FEATURES if inputs.action is None else inputs.action
        given = positions.states, decisions, batch.first_row, logits, inputs.actions, described
        wanted = self.thins, self.prunes, self.fork_share
        count, options, forks = choose_samples(
            *given, *wanted, picks, rows, entries, targets, forked
        )
        picks, rows, forked = picks[:count], rows[:count], forked[:forks]
        samples = Samples(picks, some_of(inputs, rows, entries[:options]), targets[:options])
        samples = self._labelled(samples, positions, decisions["lane"][rows - batch.first_row])
        return Kept(samples, Origins.of(positions, forked) if self.fork_share else None)

    def of_teacher(self, batch: Batch, logits: Floats, positions: Positions) -> Kept:
        """Keep a few of the teacher's decisions, and only then work out the policy's inputs."""
        is_kept = batch.decisions["seed"] < tuning.WARM_START_PICKS * 2**63
        decisions, seen = batch.decisions[is_kept], batch.inputs
        given = seen.observations, seen.masks, seen.history, seen.states
        inputs = policy_inputs(self.needs, *(x if x is None else x[is_kept] for x in given))
        picks = np.zeros(len(decisions), PICK)
        for name in ("deal", "seat", "order", "rests"):
            picks[name] = decisions[name]
        picks["options"], picks["weight"] = decisions["count"], 1
        picks["action"] = seen.actions[decisions["first"] + decisions["choice"]]
        inputs, targets = inputs._replace(rows=None, masks=None), logits[is_kept[seen.rows]]  # type: ignore[arg-type]
        if Needs.FEATURES in self.needs:  # with all their actions, these fill most of the memory
            halves = {name: getattr(inputs, name).astype(np.float16) for name in HALVED}
            inputs = inputs._replace(**halves)
        return Kept(self._labelled(Samples(picks, inputs, targets), positions, decisions["lane"]))

    def _labelled(self, samples: Samples, positions: Positions, lanes: Rows) -> Samples:
        if Needs.MEMORY in self.needs:
            samples.picks["events"] = stream_lengths(positions.memory[1], lanes)
        states = positions.state(lanes) if self.wants_labels or self.keeps_states else None
        if states is not None and self.wants_labels:
            hidden = np.hstack([block(states, "hands"), block(states, "true_bottom")[:, None]])
            samples = samples._replace(hidden=hidden)
        return samples._replace(states=states if self.keeps_states else None)


def some_of(
    inputs: PolicyInputs[np.ndarray], rows: Rows, entries: Rows
) -> PolicyInputs[np.ndarray]:
    """Copy some decisions, and some of their actions. The copy has no `rows` and no `masks`."""
    chosen = None, entries, entries, rows, rows, rows, None, rows, rows, None
    pairs = zip(inputs, chosen, strict=True)
    return PolicyInputs._make(
        [None if x is None or at is None else x.take(at, 0) for x, at in pairs]
    )


@functools.cache
def _whole_and_narrowed(
    needs: Needs,
) -> tuple[PolicyInputs[np.ndarray], PolicyInputs[np.ndarray], Rows]:
    whole = trial_inputs(needs)
    entries = np.arange(0, len(whole.actions), 2)
    narrowed = some_of(whole, np.arange(whole.rows.max() + 1), entries)
    narrowed = narrowed._replace(rows=whole.rows[entries])
    if whole.masks is not None:
        narrowed = narrowed._replace(masks=np.zeros_like(whole.masks))
        narrowed.masks[narrowed.rows, narrowed.actions] = 1
    return whole, narrowed, entries


def scores_actions_alone(policy: Module) -> bool:
    """Whether an action's logit stays the same when others are left out, as pruning needs.

    A policy that compares its actions fails this, and learns from all of them.
    """
    whole, narrowed, entries = _whole_and_narrowed(policy.needs)
    network = TorchNetwork(policy)
    shifts = network(whole)[entries] - network(narrowed)
    is_same_row = np.diff(narrowed.rows) == 0  # a shift of a whole row changes no probability
    return bool((abs(np.diff(shifts))[is_same_row] < _SAME_LOGITS).all())
