"""Many of `SingleSeatEnv` on the compiled batch. It plays as `SyncVectorEnv` does, deal for deal."""

from collections.abc import Sequence
from typing import cast

import gymnasium
import numpy as np
from gymnasium.utils import seeding
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from ..arrays import (
    Actions,
    Array,
    ArrayLike,
    Flags,
    Floats,
    JsonObject,
    Rows,
    Seeds,
    integers,
    store,
    whole_number,
)
from ..engine.constants import ACTIONS, PASS
from ..game.illegal import BatchIllegalMove
from ..game.rules import DEFAULT_RULES, RulesLike, as_rules
from ..observation import observation_space
from .batch_env import BatchEnv, Step
from .episodes import (
    ILLEGAL_REWARD,
    deal_options,
    match_info,
    of_same_size,
    start_episode,
    warn_of_forfeit,
)
from .opposition import Opponents, Opposition
from .rendering import RENDER_METADATA, checked_render_mode, render

SeenRows = dict[str, Array]

_MISCOUNTS_SAME_STEP = gymnasium.__version__.startswith(("1.2.", "1.3."))


class _Member:
    """One environment of the many, as `call`, `get_attr` and `set_attr` find it."""

    def __init__(self, envs: "SingleSeatVectorEnv", row: int) -> None:
        self._envs, self._row = envs, row
        self.rules, self.render_mode = envs.rules, envs.render_mode
        self.history, self.episode, self.metadata = envs.history, envs.episode, envs.metadata
        self.observation_space = envs.single_observation_space
        self.action_space = envs.single_action_space
        self.np_random, self.np_random_seed = seeding.np_random()

    @property
    def seat(self) -> int:
        return int(self._envs.seats[self._row])

    def action_masks(self) -> Flags:
        return self._envs.action_masks()[self._row]

    def render(self) -> object:
        return render(self._envs.batch.positions([self._row]).game(0), self.render_mode, self.seat)


class SingleSeatVectorEnv(VectorEnv):
    """By default an episode restarts in the step that ends it, so that every mask allows an action."""

    metadata = {
        "autoreset_mode": AutoresetMode.SAME_STEP,
        **RENDER_METADATA,
    }

    def __init__(
        self,
        num_envs: int = 1,
        opponents: Opponents = None,
        rules: RulesLike = DEFAULT_RULES,
        seat: int | None = None,
        history: bool = False,
        threads: int = 1,
        render_mode: str | None = None,
        episode: str = "deal",
        autoreset_mode: AutoresetMode | str = AutoresetMode.SAME_STEP,
        max_episode_steps: int | None = None,
    ) -> None:
        rules = as_rules(rules)
        self._opposition = Opposition(opponents, seat, rules.seats)
        self._lineup = lineup = self._opposition.lineup
        self.render_mode, self.autoreset_mode = (
            checked_render_mode(render_mode),
            _mode(autoreset_mode),
        )
        self.metadata = self.metadata | {"autoreset_mode": self.autoreset_mode}
        logged = history or lineup.wants_history or render_mode is not None
        self.batch = BatchEnv(
            num_envs, threads=threads, rules=rules, autoreset=False, history=logged, episode=episode
        )
        self.num_envs, self.rules, self.history, self.episode = num_envs, rules, history, episode
        self.single_observation_space = space = observation_space(history, rules)
        self.single_action_space = gymnasium.spaces.Discrete(ACTIONS)
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)
        if self.autoreset_mode == AutoresetMode.SAME_STEP and _MISCOUNTS_SAME_STEP:
            gymnasium.logger.warn(
                "before Gymnasium 1.4, its vector RecordEpisodeStatistics counts episodes one step "
                'short in this mode: upgrade it, or pass autoreset_mode="NextStep"'
            )
        self._keys = list(space)
        self._most_steps = (
            np.inf
            if max_episode_steps is None
            else whole_number(max_episode_steps, "max_episode_steps", 1, 2**62)
        )
        self._mover = None if logged else self._opposition.mover

        self._members = [_Member(self, row) for row in range(num_envs)]
        self._rows, self._latest = np.arange(num_envs), self.batch.reset()
        self.seats, self._steps = np.zeros(num_envs, np.int64), np.zeros(num_envs, np.int64)
        self._paid, self._ended, self._started = np.zeros(num_envs), np.zeros(num_envs, bool), False
        lineup.seat(np.zeros((num_envs, rules.seats), np.int64))

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: JsonObject | None = None
    ) -> tuple[SeenRows, JsonObject]:
        """Environment i gets `seed + i`, or its own from a list. The options hold for this reset."""
        if seed is None or isinstance(seed, int | np.integer):
            seed = [None if seed is None else int(seed) + row for row in range(self.num_envs)]
        if len(seed) != self.num_envs:
            raise ValueError(f"seed must be one number or {self.num_envs}, not {len(seed)}")
        rows = self._rows_to_reset((options or {}).get("reset_mask"))
        for row in rows:
            if (given := seed[row]) is not None:
                member = self._members[row]
                member.np_random, member.np_random_seed = seeding.np_random(int(given))
        self._restart(rows, deal_options(options))
        self._started = True
        return self._observe(), {}

    def step(self, actions: ArrayLike) -> tuple[SeenRows, Floats, Flags, Flags, JsonObject]:
        if not self._started:
            raise gymnasium.error.ResetNeeded("call reset() first")
        if self.autoreset_mode == AutoresetMode.DISABLED and self._ended.any():
            raise gymnasium.error.ResetNeeded(
                f"environment {self._ended.argmax()} has ended: reset it, with the option reset_mask"
            )
        moving, self._paid = ~self._ended, np.zeros(self.num_envs)
        forfeits = self._move(integers(actions, self.num_envs, "actions"), moving)
        self._steps += 1
        rewards = np.where(forfeits, ILLEGAL_REWARD[self.episode], self._paid)
        terminated = moving & (self._latest.done | forfeits)
        truncated = moving & (self._steps >= self._most_steps)
        self._ended = terminated | truncated
        infos = self._infos()
        due = self._ended if self.autoreset_mode == AutoresetMode.SAME_STEP else ~moving
        self._restart(self._rows[due], {})
        return self._observe(), rewards, terminated, truncated, infos

    def action_masks(self) -> Flags:
        return self._latest.action_mask != 0

    def render(self) -> tuple[object, ...]:  # type: ignore[override]
        return self.call("render")

    def call(self, name: str, *arguments: object, **options: object) -> tuple[object, ...]:
        if name == "action_masks":  # all at once, since each member's would copy them all
            return tuple(self.action_masks())
        found = (getattr(member, name) for member in self._members)
        return tuple(each(*arguments, **options) if callable(each) else each for each in found)

    def get_attr(self, name: str) -> tuple[object, ...]:
        return self.call(name)

    def set_attr(self, name: str, values: object) -> None:
        """One value for all, or a list. New `rules` hold from each environment's next episode."""
        is_listed = isinstance(values, list | tuple) or (
            name == "rules" and isinstance(values, np.ndarray)
        )
        listed = [*cast(Sequence[object], values)] if is_listed else [values] * self.num_envs
        if len(listed) != self.num_envs:
            raise ValueError(f"give one value or {self.num_envs}, not {len(listed)}")
        if name == "rules":
            listed = [of_same_size(cast(RulesLike, each), self.rules) for each in listed]
        for member, value in zip(self._members, listed, strict=True):
            setattr(member, name, value)

    @property  # type: ignore[misc]
    def np_random(self) -> tuple[object, ...]:  # type: ignore[override]
        return self.get_attr("np_random")

    @property
    def np_random_seed(self) -> tuple[object, ...]:  # type: ignore[override]
        return self.get_attr("np_random_seed")

    def close_extras(self, **kwargs: object) -> None:
        if hasattr(self, "batch"):  # Gymnasium also closes one whose arguments were refused
            self.batch.close()

    def _rows_to_reset(self, mask: ArrayLike | None) -> Rows:
        if mask is None:
            return self._rows
        if not self._started:
            raise gymnasium.error.ResetNeeded("reset all the environments before only some")
        chosen = np.asarray(mask)
        if chosen.shape != (self.num_envs,) or chosen.dtype != bool:
            raise ValueError(f"reset_mask must be {self.num_envs} booleans")
        return self._rows[chosen]

    def _move(self, actions: Actions, moving: Flags) -> Flags:
        """Play the learners' actions and the others' answers. Return who forfeited."""
        if (wild := moving & ((actions < 0) | (actions > PASS))).any():
            raise ValueError(f"actions[{wild.argmax()}] is not from 0 to {PASS}")
        forfeits, rows = np.zeros(self.num_envs, bool), self._rows[moving]
        while len(rows):
            try:
                step = self.batch.step(actions[rows], rows=rows)
            except BatchIllegalMove as error:
                warn_of_forfeit(BatchIllegalMove(int(rows[error.index]), error.args[1]))
                forfeits[rows] = self._latest.action_mask[rows, actions[rows]] == 0
                rows = rows[~forfeits[rows]]
            else:
                self._play_others(step, rows)
                break
        return forfeits

    def _infos(self) -> JsonObject:
        infos: JsonObject = {}
        for row in np.flatnonzero(self._ended).tolist():
            won = self._latest.match_winners[row]
            info = match_info(won.copy(), self.seats[row]) if won.any() else {}
            if self.autoreset_mode == AutoresetMode.SAME_STEP:
                info = {"final_obs": self._seen_by_learner(row), "final_info": info}
            infos = self._add_info(infos, info, row)
        return infos

    def _seen_by_learner(self, row: int) -> SeenRows:
        seen = cast(SeenRows, self.batch.observe(row, self.seats[row]))
        return {key: seen[key] for key in self._keys}

    def _observe(self) -> SeenRows:
        seen = {key: getattr(self._latest, key).copy() for key in self._keys}
        for row in np.flatnonzero(self._ended).tolist():  # the batch shows the last trick's winner
            for key, array in self._seen_by_learner(row).items():
                seen[key][row] = array
        if self.render_mode == "human":
            self.render()
        return seen

    def _restart(self, rows: Rows, fixed: JsonObject) -> None:
        while len(rows):  # a seat might never have a choice
            drawn = [self._opposition.draw(self._members[row].np_random) for row in rows]
            seeds, seating = (np.array(each) for each in zip(*drawn, strict=True))
            step, deal_seeds = self._start(rows, seeds, fixed)
            self._lineup.seating[rows], self.seats[rows] = seating, seating.argmin(1)
            self._steps[rows], self._ended[rows] = 0, False
            self._lineup.start_deals(rows, deal_seeds)
            self._play_others(step, rows)
            rows = rows[self._latest.done[rows]]

    def _start(self, rows: Rows, seeds: Seeds, fixed: JsonObject) -> tuple[Step, Seeds | list[int]]:
        """The first step of these episodes, and the seeds of their first deals."""
        rules = [self._members[row].rules for row in rows]
        named: JsonObject = {f"{self.episode}_seeds": seeds}
        if not fixed and all(each is self.rules for each in rules):
            return self.batch.reset(rows=rows, **named), self.batch.deal_seeds[rows]
        pairs = zip(seeds, rules, strict=True)
        starts = [start_episode(self.episode, seed, each, fixed) for seed, each in pairs]
        games = [game for game, _ in starts]
        if self.episode == "deal":
            return self.batch.reset(rows=rows, games=games), seeds
        deal_seeds = [match.deal_seed(0) for _, match in starts if match]
        return self.batch.reset(rows=rows, games=games, **named), deal_seeds

    def _play_others(self, step: Step, rows: Rows) -> None:
        self._note(step, rows)
        self._lineup.start_next_deals(self.batch, step, rows)
        if not self._mover:
            for turn in self._lineup.play(self.batch, step, rows):
                self._note(turn.after, turn.rows)
            return
        while len(rows := rows[~(step.done | self._lineup.callers_turn(step, rows))]):
            later = self.batch.positions(rows).played_by(self._mover, self.seats[rows])
            step = self.batch.resume(later, rows)
            self._note(step, rows)

    def _note(self, step: Step, rows: Rows) -> None:
        store(self._latest, rows, step)
        self._paid[rows] += step.rewards[np.arange(len(rows)), self.seats[rows]]


def _mode(given: AutoresetMode | str) -> AutoresetMode:
    for mode in AutoresetMode:
        if given in (mode, mode.value, mode.name):
            return mode
    names = ", ".join(mode.value for mode in AutoresetMode)
    raise ValueError(f"autoreset_mode must be one of {names}, not {given!r:.40}")
