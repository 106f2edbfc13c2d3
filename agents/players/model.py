"""A model as a player."""

import functools
import warnings
from collections.abc import Iterator, Sequence

import numpy as np

from shengji_env import PASS, STATE_SIZE, Positions, Rules
from shengji_env.arrays import (
    Actions,
    AllSeeingStates,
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
    byte_rows,
    integers,
)
from shengji_env.envs.contracts import given_extras
from shengji_env.game.positions import Mover
from shengji_env.game.stream import checked_histories
from shengji_env.observation import (
    SPANS,
    as_state_records,
    decision_arrays,
)

from ..actor import Actor, NetworkPlayer, Until
from ..actor.kernels.choosing import choose_each
from ..actor.kernels.resting import first_not_at_rest
from ..actor.rests import critic_values
from ..actor.rewards import smoothed_payoff
from ..models.playable import Playable, shipped_model
from ..networks.compiled import CompiledNetwork
from ..networks.inputs import Needs, PolicyInputs, critic_inputs
from ..networks.network import NotFinite
from .compiled import ActorAgent

_FIRST_ROW = np.zeros(1, np.int64)
_OVERFLOW = "the model's logits are not finite: its weights overflow"


class RulesWarning(UserWarning):
    """A model is playing under rules that it was not trained on."""


class ModelAgent(ActorAgent):
    """Plays the policy's likeliest pick; or with a temperature, samples softmax(logits / it).

    Search sets values beside real rewards, so a model whose critic has learned something else
    borrows the shipped model's.
    """

    def __init__(self, model: Playable, seed: int | None = 0, temperature: float = 0.0) -> None:
        super().__init__(seed)
        self._player, self.rules = NetworkPlayer.of(model, temperature), model.header.house_rules
        self._is_built_in = isinstance(model.policy, CompiledNetwork)
        self.wants_history = bool(model.policy.needs & Needs.LOGS)
        self.wants_state = Needs.STATES in model.policy.needs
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
        self, observations: ArrayLike, masks: ArrayLike, seeds: ArrayLike, *extras: ArrayLike
    ) -> Actions:
        seen, allowed = decision_arrays(observations, masks)
        actions, numbers = np.full(len(seen), PASS), integers(seeds, len(seen), "seeds")
        for rows, inputs, logits in self._scored(seen, allowed, extras):
            temperature = self.player.temperature
            if not choose_each(logits, rows, inputs.actions, temperature, numbers, actions):
                raise NotFinite(_OVERFLOW)
        return actions

    def score_actions(
        self, observations: ArrayLike, masks: ArrayLike, *extras: ArrayLike
    ) -> Scores:
        """Return the log-probabilities with which it samples: at a temperature of 1, if it has none.

        An action that the mask does not allow has -inf.
        """
        seen, allowed = decision_arrays(observations, masks)
        scores, movers = np.full(allowed.shape, -np.inf, np.float32), allowed.any(1)
        for rows, inputs, logits in self._scored(seen, allowed, extras):
            scores[rows, inputs.actions] = logits
        if not np.isfinite(peaks := scores[movers].max(1, keepdims=True)).all():
            raise NotFinite(_OVERFLOW)
        shifted = (scores[movers] - peaks) / (self.player.temperature or 1)
        scores[movers] = shifted - np.log(np.exp(shifted).sum(1, keepdims=True))
        return scores

    def chances_of(
        self, actions: Actions, observations: ArrayLike, masks: ArrayLike, *extras: ArrayLike
    ) -> Floats:
        if not self.player.temperature:
            return np.ones(len(actions))
        scores = self.score_actions(observations, masks, *extras)
        return np.exp(scores[np.arange(len(actions)), actions])

    def probabilities(self, positions: Positions) -> Scores:
        """Return its policy, as `[N, 217]`, for the seat to move in each. A finished deal has zeros."""
        seen = [*positions.observe(self.wants_history).values()]
        seen += [positions.state()] if self.wants_state else []
        return np.exp(self.score_actions(*seen))  # type: ignore[arg-type]

    def values(self, positions: Positions) -> Rewards:
        """Return each seat's expected reward, as `[N, seats]`, at any pick of any deal.

        The critic knows only deals at rest, so the policy first plays on to the next, or to the end.
        An end is smoothed by its points as the critic's values are, so that all are on one scale.
        """
        self._warn_of(positions.states["table"]["rules"]["code"])
        if not len(positions):
            return np.empty((0, self.rules.seats), np.float32)
        actor, deals = Actor([self.player]).greedy(), Positions(positions.states, positions.logs)
        payoff = functools.partial(smoothed_payoff, self.points_weight)
        values = actor.look_ahead(deals, payoff, critic=self.critic, until=Until(rests=1))
        return (values * deals.seated)[:, : deals.table_seats.max()].astype(np.float32)

    def value_states(self, states: ArrayLike) -> Rewards:
        """Return the critic's six expected rewards, from the seat to move, for deals at rest."""
        inputs = critic_inputs(rows := byte_rows(states, STATE_SIZE, "state"))
        if (row := first_not_at_rest(as_state_records(rows))) >= 0:
            raise BadRow(
                row,
                "is in the middle of a trick or a move, in the last two tricks, or over. The "
                "critic values only deals at rest: give `values` the positions instead",
            )
        return critic_values(self.critic, inputs).astype(np.float32, copy=False)

    def _checked(
        self, extras: Sequence[ArrayLike], count: int
    ) -> list[Histories | AllSeeingStates | None]:
        """Return the histories and the states, each if it wants them."""
        given = given_extras(self, extras)
        states = byte_rows(given["state"], STATE_SIZE, "state") if self.wants_state else None
        if states is not None and len(states) != count:
            raise ValueError(f"there are {count} masks, but {len(states)} states")
        return [checked_histories(given["history"], count) if self.wants_history else None, states]

    def _scored(
        self, observations: Observations, masks: Masks, extras: Sequence[ArrayLike]
    ) -> Iterator[tuple[Rows, PolicyInputs[np.ndarray], Floats]]:
        """Yield some rows at a time: the row of each action, the inputs, and the logits."""
        whole = [observations, masks, *self._checked(extras, len(masks))]
        is_one_mover = len(masks) == 1 and np.count_nonzero(masks)  # as `act` asks
        movers = _FIRST_ROW if is_one_mover else np.nonzero(masks.any(1))[0]
        for start in range(0, len(movers), size := self._player.batch_size):
            some = movers[start : start + size]
            given, is_whole = whole, len(some) == len(masks)
            if not is_whole:
                given = [each if each is None else each.take(some, 0) for each in given]
            try:
                inputs = self._player.inputs_for(*given)  # type: ignore[arg-type]
            except BadRow as error:
                raise BadRow(int(some[error.row]), error.cause) from None
            rows = inputs.rows if is_whole else some.take(inputs.rows)
            yield rows, inputs, self._player.logits_for(inputs)
        rules = observations[:, SPANS["rules"]]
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
        return Actor([self.player]).play(positions, until=Until(seat=seats)).positions
