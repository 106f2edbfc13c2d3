"""A model as a player."""

import warnings
from collections.abc import Iterator

import numpy as np

from shengji_env import PASS, STATE_SIZE, Positions, Rules, block
from shengji_env.arrays import (
    Actions,
    ArrayLike,
    BadRow,
    Floats,
    Histories,
    Masks,
    Observations,
    Rewards,
    Rows,
    Scores,
    Seats,
    as_array,
    byte_rows,
    integers,
)
from shengji_env.game.positions import Mover
from shengji_env.observation import (
    as_state_records,
    decision_arrays,
    event_bounds,
    history_shape,
)

from ..actor import NetworkPlayer
from ..actor.kernels.choosing import choose_each
from ..actor.kernels.describing import first_not_at_rest
from ..actor.rests import critic_values
from ..inference.compiled import CompiledNetwork
from ..inference.model import Playable, shipped_model
from ..networks.inputs import Needs, PolicyInputs, critic_inputs, policy_inputs
from ..networks.network import NotFinite
from .compiled import ActorAgent

_EVENT_BOUNDS = np.maximum(event_bounds(Rules()), event_bounds(Rules(seats=4)))  # of any table
_OVERFLOW = "the model's logits are not finite: its weights overflow"


class RulesWarning(UserWarning):
    """A model is playing under rules that it was not trained on."""


def checked_histories(given: ArrayLike | None, count: int) -> Histories:
    if given is None:
        raise ValueError("this model wants the history: pass it as a third argument")
    array = as_array(given, "histories")
    least, columns = history_shape()
    if array.ndim != 3 or array.shape[::2] != (count, columns) or array.shape[1] < least:
        raise ValueError(
            f"histories must have the shape ({count}, {least} or more, {columns}), not {array.shape}"
        )
    size = array.shape[1] * columns
    events = byte_rows(array.reshape(count, size), size, "history").reshape(array.shape)
    if (bad := (events.view(np.uint8) > _EVENT_BOUNDS).any((1, 2))).any():
        raise BadRow(int(bad.argmax()), "is no history: it is out of its bounds")
    return events


class ModelAgent(ActorAgent):
    """Plays the policy's likeliest pick; or with a temperature, samples softmax(logits / it).

    Search sets values beside real rewards, so a model whose critic has learned something else
    borrows the shipped model's.
    """

    def __init__(self, model: Playable, seed: int | None = 0, temperature: float = 0.0) -> None:
        super().__init__(seed)
        self._player, self.rules = NetworkPlayer.of(model, temperature), model.header.house_rules
        self._is_built_in = isinstance(model.policy, CompiledNetwork)
        self.wants_history = Needs.HISTORY in model.policy.needs
        valued = model if model.header.values_deals else shipped_model()
        self.critic, self.points_weight = valued.critic, valued.header.points_weight
        self._known_rules = np.array(self.rules.encode(), np.int8)
        self.differences = model.header.differences

    # These two belong to the class, so that a subclass that acts otherwise does not inherit them.
    @property
    def player(self) -> NetworkPlayer:  # type: ignore[override]
        return self._player

    @property
    def harmless(self) -> bool:
        return self._is_built_in  # a user's network could remember what it is shown

    def act_seeded(
        self,
        observations: ArrayLike,
        masks: ArrayLike,
        seeds: ArrayLike,
        histories: ArrayLike | None = None,
    ) -> Actions:
        seen, allowed = decision_arrays(observations, masks)
        actions, numbers = np.full(len(seen), PASS), integers(seeds, len(seen), "seeds")
        for rows, inputs, logits in self._scored(seen, allowed, histories):
            temperature = self.player.temperature
            if not choose_each(logits, rows, inputs.actions, temperature, numbers, actions):
                raise NotFinite(_OVERFLOW)
        return actions

    def score_actions(
        self, observations: ArrayLike, masks: ArrayLike, histories: ArrayLike | None = None
    ) -> Scores:
        """Return the log-probabilities with which it samples: at a temperature of 1, if it has none.

        An action that the mask does not allow has -inf.
        """
        seen, allowed = decision_arrays(observations, masks)
        scores, movers = np.full(allowed.shape, -np.inf, np.float32), allowed.any(1)
        for rows, inputs, logits in self._scored(seen, allowed, histories):
            scores[rows, inputs.actions] = logits
        if not np.isfinite(peaks := scores[movers].max(1, keepdims=True)).all():
            raise NotFinite(_OVERFLOW)
        shifted = (scores[movers] - peaks) / (self.player.temperature or 1)
        scores[movers] = shifted - np.log(np.exp(shifted).sum(1, keepdims=True))
        return scores

    def value_states(self, states: ArrayLike) -> Rewards:
        """Return the critic's six expected rewards, from the seat to move, for deals at rest."""
        inputs = critic_inputs(rows := byte_rows(states, STATE_SIZE, "state"))
        if (row := first_not_at_rest(as_state_records(rows))) >= 0:
            raise BadRow(
                row,
                "is in the middle of a trick or a move, in the last two tricks, or over. The "
                "critic values only deals at rest: play on to the next trick, or to the result",
            )
        return critic_values(self.critic, inputs).astype(np.float32, copy=False)

    def _scored(
        self, observations: Observations, masks: Masks, histories: ArrayLike | None
    ) -> Iterator[tuple[Rows, PolicyInputs[np.ndarray], Floats]]:
        """Yield some rows at a time: the row of each action, the inputs, and the logits."""
        events = checked_histories(histories, len(masks)) if self.wants_history else None
        movers, size = np.flatnonzero(masks.any(1)), self.player.batch_size
        for start in range(0, len(movers), size):
            some = movers[start : start + size]
            given = (
                each if each is None else each.take(some, 0)
                for each in (observations, masks, events)
            )
            try:
                inputs = policy_inputs(self.player.needs, *given)  # type: ignore[arg-type]
            except BadRow as error:
                raise BadRow(int(some[error.row]), error.cause) from None
            yield some.take(inputs.rows), inputs, self.player.logits_for(inputs)
        rules = block(observations, "rules")
        if rules.tobytes() != self._known_rules.tobytes() * len(rules):
            self._warn_of(rules[movers])

    def _warn_of(self, rules: Observations) -> None:
        for code in np.unique(rules[(rules != self._known_rules).any(1)], axis=0):
            self._known_rules = code
            if differences := self.differences(Rules.decode(code)):
                text = f"this model was trained with {differences}"
                warnings.warn(text, RulesWarning, stacklevel=2)


class GreedyAgent(ModelAgent):
    """With the built-in policy and no temperature, it plays `Positions` just as it acts."""

    def compiled_mover(self) -> Mover:
        return self._play_until

    def _play_until(self, positions: Positions, seats: Seats) -> Positions:
        self._warn_of(positions.states["table"]["rules"]["code"])
        return super()._play_until(positions, seats)
