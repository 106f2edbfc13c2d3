"""`search`: try the likeliest picks on the same sampled deals, and change only for a clear gain."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, cast

import numpy as np

from shengji_env import ACTIONS, PASS, Agent, BatchAgent, Game, block
from shengji_env.arrays import (
    Actions,
    ArrayLike,
    Floats,
    Scores,
    Seen,
    as_array,
    integers,
    whole_number,
)
from shengji_env.envs.contracts import (
    ActsWithSeeds,
    KeepsState,
    ScoresActions,
    abilities_of,
    given_extras,
    plays_as,
)
from shengji_env.envs.whole_moves import as_agent
from shengji_env.game.notation import PHASE_NAMES
from shengji_env.game.stream import checked_histories
from shengji_env.knowledge.guessing import sample_positions
from shengji_env.observation import checked_decisions
from shengji_env.seeds import derive_seed

from ...actor import AgentPlayer
from ...beliefs import load_beliefs
from ...networks.inputs import Needs
from ..model import ModelAgent
from ..rule_based import HeuristicAgent
from .moves import Move, distinct_moves
from .plans import plan_for
from .race import Race

MOST_ROLLOUTS = 50_000  # each holds a state, of 3 KB
_MOST_THREADS = 1024
_SEED_BITS = 2**63 - 1
_REWARD_PER_LOGIT = 0.05  # for a student: a gain of this much multiplies an action's odds by e
_SCORE_OF_A_PICK = 6.0
_SPARE_PICKS = 8  # since several picks may lead to one move


class ActionValue(NamedTuple):
    value: float  # the mover's expected reward, smoothed by the points as the base's critic's is
    error: float  # the standard error of its difference from the base policy's pick
    samples: int


def plays_imagined_deals(agent: Agent) -> bool:
    """Those keep the public events, and so suit a model with a memory, but not a whole history."""
    is_model = isinstance(agent, ModelAgent) and plays_as(agent, "player")
    return not abilities_of(agent).history or (
        is_model and Needs.HISTORY not in cast(ModelAgent, agent).player.needs
    )


class SearchAgent(BatchAgent):
    """`rollouts` is the most that it spends on a pick, so that results repeat on any machine.

    `threads` share the rollouts, and change no pick.
    A base policy with `score_actions(observations, masks)` also chooses the picks to try.
    """

    last_values: Floats = np.empty((0, ACTIONS), np.float32)

    def __init__(
        self,
        base: Agent | None = None,
        rollouts: int | None = None,
        seed: int | None = 0,
        threads: int = 1,
    ) -> None:
        super().__init__(seed)
        self.threads = whole_number(threads, "threads", 1, _MOST_THREADS)
        self.base = HeuristicAgent() if base is None else as_agent(base)
        self._offered = abilities_of(self.base)
        self.wants_history = self._offered.history
        if self.wants_history and not plays_imagined_deals(self.base):
            raise ValueError(
                "search cannot build on a player that reads the history, since a sampled deal lacks "
                "the others' buries: a network with a memory can do it"
            )
        if self._offered.all_seeing:
            raise ValueError(
                "search guesses the hands, so it cannot build on a player that sees them"
            )
        if self._offered.moves_whole:  # a program must never see other seats' hands
            raise ValueError("search goes pick by pick, so it cannot build on a whole-move player")
        if not self._offered.batches:  # then each seat needs a base policy of its own
            self.start_deal = self._start_base
        self.harmless = self._offered.harmless
        self._plan = plan_for(self.base)
        self._beliefs = load_beliefs() if self._plan.believes else None
        budget = self._plan.budget if rollouts is None else rollouts
        self.rollouts = whole_number(budget, "rollouts", 1, MOST_ROLLOUTS)
        # Load the kernels now, not in a timed move.
        last_trick = Game.from_position(["H3", "H4"] * 3).observe(0, self.wants_history)
        checked_decisions(last_trick["observation"][None], last_trick["action_mask"][None])
        samples = sample_positions(last_trick, 1)
        if not isinstance(self._plan.rollouts.player, AgentPlayer):
            self._plan.rollouts.value(samples, [(int(last_trick["action_mask"].argmax()),)])
        if self._beliefs:
            self._beliefs.odds(last_trick)

    def _start_base(self, seed: int) -> None:
        if self._offered.state:
            cast(KeepsState, self.base).start_deal(seed)

    def act_seeded(
        self, observations: ArrayLike, masks: ArrayLike, seeds: ArrayLike, *histories: ArrayLike
    ) -> Actions:
        actions = np.full(len(as_array(masks, "masks")), PASS, np.int64)
        values = np.full((len(actions), ACTIONS), np.nan, np.float32)
        for row, race, _ in self._searches(observations, masks, seeds, histories):
            actions[row] = race.best
            for action, (gain, *_) in race.trials.items():
                values[row, action] = race.first_value + gain
        self.last_values = values
        return actions

    def action_values(self, observation: Seen, seed: int = 0) -> dict[int, ActionValue]:
        """Search one decision, and return what it found of each action that it tried, the best first.

        It is empty if it tried none: in a phase that it leaves to its base, or with one sensible pick.
        """
        rows = [as_array(each, name)[None] for name, each in observation.items()]
        found = {}
        for _, race, _ in self._searches(rows[0], rows[1], [seed], rows[2:]):
            for action, (gain, error, samples) in race.trials.items():
                found[action] = ActionValue(race.first_value + gain, error, samples)
        return dict(sorted(found.items(), key=lambda each: -each[1].value))

    def score_actions(
        self, observations: ArrayLike, masks: ArrayLike, *histories: ArrayLike
    ) -> Scores:
        """Return the base's scores, each raised by what its action is found to gain, or lowered."""
        count = len(as_array(masks, "masks"))
        scores, seeds = (
            np.full((count, ACTIONS), -np.inf, np.float32),
            self._random.integers(2**63, size=count),
        )
        for row, race, prior in self._searches(observations, masks, seeds, histories):
            scores[row] = prior
            for action, trial in race.trials.items():
                scores[row, action] += trial.assured / _REWARD_PER_LOGIT
        return scores

    def _searches(
        self,
        observations: ArrayLike,
        masks: ArrayLike,
        seeds: ArrayLike,
        histories: Sequence[ArrayLike],
    ) -> Iterator[tuple[int, Race, Floats]]:
        """Yield each row that has a move, with its finished race and the base's scores."""
        observations, masks = checked_decisions(observations, masks)
        seeds = integers(seeds, len(masks), "seeds") & _SEED_BITS
        given = given_extras(self, histories)
        events = checked_histories(given["history"], len(masks)) if given else None
        for row in np.flatnonzero(masks.any(1)).tolist():
            seen: Seen = {"observation": observations[row], "action_mask": masks[row]}
            if events is not None:
                seen["history"] = events[row]
            prior = self._prior(seen, int(seeds[row]))
            yield row, self._search(seen, prior, int(seeds[row])), prior

    def _prior(self, seen: Seen, seed: int) -> Floats:
        """The base's scores. If it has none, its pick comes first, and the others in any order."""
        rows = [
            np.array([each]) for each in seen.values()
        ]  # copies, since the base may write on them
        if self._offered.scores:
            scores = np.array(cast(ScoresActions, self.base).score_actions(*rows)[0])
        else:
            scores = np.random.default_rng(seed).random(ACTIONS)
            if self._offered.seeds:
                pick = cast(ActsWithSeeds, self.base).act_seeded(
                    rows[0], rows[1], np.array([seed])
                )[0]
            else:
                pick = self.base.act({"observation": rows[0][0], "action_mask": rows[1][0]})
            scores[pick] = _SCORE_OF_A_PICK
        return np.where(seen["action_mask"], scores, -np.inf)

    def _search(self, seen: Seen, prior: Floats, seed: int) -> Race:
        plan, observation = self._plan, seen["observation"]
        is_searched = PHASE_NAMES[block(observation, "phase").argmax()] in plan.phases
        most, budget = plan.effort(observation, self.rollouts) if is_searched else (1, 0)
        moves = {move[0]: move for move in self._candidates(seen, prior, most)}
        actions = np.array([*moves])
        handicaps = plan.handicap * (prior[actions[0]] - prior[actions])
        race = Race(actions, handicaps, budget, plan.patience, plan.least_gain)
        odds = self._beliefs.odds(observation) if self._beliefs and len(actions) > 1 else None
        for rounds_left in range(plan.rounds, 0, -1):
            if (count := race.samples_wanted(rounds_left)) >= 2:
                samples = sample_positions(seen, count, derive_seed(seed, rounds_left), odds)
                if len(samples) >= 2:  # a standard error needs two
                    racing = [moves[action] for action in race.actions]
                    race.record(plan.rollouts.value(samples, racing, seed, self.threads))
        return race

    def _candidates(self, seen: Seen, prior: Floats, most: int) -> list[Move]:
        """The base's own comes first, and no two begin with the same pick."""
        legal = seen["action_mask"].nonzero()[0]
        actions = legal[np.argsort(-prior[legal], kind="stable")]
        actions = actions[prior[actions[0]] - prior[actions] < self._plan.reach]
        has_rivals = min(most, len(actions)) > 1
        if self._plan.compares_moves and has_rivals and len(sample := sample_positions(seen, 1)):
            base = cast(ScoresActions, self.base)
            return distinct_moves(base, sample, actions[: most + _SPARE_PICKS])[:most]
        return [(action,) for action in actions[:most].tolist()]
