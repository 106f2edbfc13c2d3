"""Every documented feature, as a job for `interfaces.py` to time. It runs on earlier releases too.

A job prepares itself for a table and a size. It returns what to time, and how many items that does.
"""

import dataclasses
import functools
import importlib
import itertools
import json
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import gymnasium
import numpy as np

import agents
import shengji_env
from agents.beliefs import load_beliefs
from shengji_env import BatchEnv, Game, Match, Positions, Record, Rules, Step, View
from shengji_env.features import action_features, critic_features
from shengji_env.knowledge.guessing import sample_positions

Timed = tuple[Callable[[], object], int]
Prepare = Callable[[Rules, int], Timed]


class Job(NamedTuple):
    name: str
    prepare: Prepare
    sizes: tuple[int, ...]


JOBS: list[Job] = []
HEURISTIC, MODEL = agents.load("heuristic"), agents.load("pretrained")
SCRATCH = tempfile.TemporaryDirectory()


def job(name: str, *sizes: int) -> Callable[[Prepare], Prepare]:

    def register(prepare: Prepare) -> Prepare:
        JOBS.append(Job(name, prepare, sizes or (1,)))
        return prepare

    return register


def finished(game: Game) -> Game:
    while not game.result:
        game.step(HEURISTIC.act(game.observe(game.seat)))
    return game


@functools.cache
def deal(rules: Rules) -> Game:
    return finished(Game.draw(11, rules=rules))


@functools.cache
def moments(rules: Rules) -> list[Game]:
    """Some starts of moves, from all through a deal."""
    return [deal(rules).rewound(made) for made in range(0, len(deal(rules).moves), 12)]


@functools.cache
def spread(rules: Rules, size: int) -> tuple[BatchEnv, Step]:
    """A batch whose deals are in all phases."""
    batch, games = BatchEnv(size, rules=rules), itertools.cycle(moments(rules)[::-1][3:])
    return batch, batch.reset(games=[*itertools.islice(games, size)])


def each_moment(rules: Rules, do: Callable[[Game], object]) -> Timed:
    games = moments(rules)
    return lambda: [*map(do, games)], len(games)


def each_observation(rules: Rules, do: Callable[[Any], object]) -> Timed:
    seen = [game.observe(game.seat) for game in moments(rules)]
    return lambda: [*map(do, seen)], len(seen)


def simple(name: str, do: Callable[[Game], object]) -> None:
    job(name)(lambda rules, size: each_moment(rules, do))


def asked(name: str, do: Callable[[Any], object]) -> None:
    job(name)(lambda rules, size: each_observation(rules, do))


def batched(name: str, do: Callable[[Step], object]) -> None:
    def prepare(rules: Rules, size: int) -> Timed:
        return functools.partial(do, spread(rules, size)[1]), size

    job(f"{name}, a row", 8, 1024, 10240)(prepare)


_FIELDS = [each.name for each in dataclasses.fields(View)]
simple("`game.observe`", lambda game: game.observe(0))
simple("`game.view(seat).hand`", lambda game: game.view(0).hand)
simple(
    "every field of a `View`",
    lambda game: [*map(functools.partial(getattr, game.view(0)), _FIELDS)],
)
simple("`str(view)`", lambda game: str(game.view(0)))
simple("`game.picture()`", Game.picture)
asked("`heuristic.act`", HEURISTIC.act)
asked("`pretrained.act`", MODEL.act)
asked("`beliefs.read`", lambda seen: load_beliefs().read(seen))
batched("`heuristic.act_batch`", lambda step: HEURISTIC.act_batch(*step[:2]))
batched("`pretrained.act_batch`", lambda step: MODEL.act_batch(*step[:2]))
batched("`action_features`", lambda step: action_features(*step[:2]))
batched("`beliefs.read_batch`", lambda step: load_beliefs().read_batch(step[0]))


@job("`Game.draw`")
def drawing(rules: Rules, size: int) -> Timed:
    return lambda: Game.draw(5, rules=rules), 1


@job("`game.step`")
def stepping(rules: Rules, size: int) -> Timed:
    start, actions = moments(rules)[0], [x for move in deal(rules).moves for x in move.actions]
    return lambda: [*map(start.copy().step, actions)], len(actions)


@job("`game.play`")
def playing(rules: Rules, size: int) -> Timed:
    start, moves = moments(rules)[0], [move.text for move in deal(rules).moves]
    return lambda: [*map(start.copy().play, moves)], len(moves)


@functools.cache
def match_of(rules: Rules, deals: int) -> Match:
    """As nearly that long as some seed's match is."""
    match = Match(3, rules)
    while finished(match.game) and len(match.games) < deals and not match.winners:
        match.next_deal()
    return match


@job("opening a record, a deal", 1, 12)
def opening(rules: Rules, size: int) -> Timed:
    text = (match := match_of(rules, size)).to_record().to_json()
    return lambda: Match.from_record(Record.from_json(text)), len(match.games)


@job("writing a record, a deal", 1, 12)
def writing(rules: Rules, size: int) -> Timed:
    match = match_of(rules, size)
    return lambda: match.to_record().to_json(), len(match.games)


@job("`game.transcript()`")
def telling(rules: Rules, size: int) -> Timed:
    return deal(rules).transcript, 1


@job("`View.from_record`, late in a deal")
def replaying(rules: Rules, size: int) -> Timed:
    return functools.partial(View.from_record, str(moments(rules)[-1].to_record(seat=0))), 1


@job("`BatchEnv.step`, a row", 8, 1024, 10240)
def batch_steps(rules: Rules, size: int) -> Timed:
    batch = BatchEnv(size, rules=rules)
    steps = [batch.reset(games=spread(rules, size)[0].positions())]
    return lambda: steps.append(batch.step(steps.pop().action_mask.argmax(1))), size


@job("`critic_features`, a row", 8, 1024, 10240)
def for_the_critic(rules: Rules, size: int) -> Timed:
    return functools.partial(critic_features, spread(rules, size)[0].state()), size


@job("a PettingZoo step")
def at_the_table(rules: Rules, size: int) -> Timed:
    table = shengji_env.env(rules=rules)

    def play() -> int:
        table.reset(seed=1)
        for steps in itertools.count():
            seen, _, is_over, *_ = table.last()
            if is_over:
                return steps
            table.step(seen["action_mask"].argmax())
        raise AssertionError

    return play, play()


def one_seat(opponent: object, rules: Rules, size: int) -> Timed:
    if size > 1:
        many = gymnasium.make_vec("shengji/SingleSeat-v0", size, opponents=opponent, rules=rules)
        latest = [many.reset(seed=0)]
        return lambda: latest.append(many.step(latest.pop()[0]["action_mask"].argmax(1))), size  # type: ignore[arg-type]
    env = gymnasium.make("shengji/SingleSeat-v0", opponents=opponent, rules=rules)

    def play() -> int:
        steps = 0
        for seed in range(4):
            env.reset(seed=seed)
            while not env.step(env.unwrapped.action_masks().argmax())[2]:  # type: ignore[attr-defined]
                steps += 1
        return steps + 4

    return play, play()


for _name, _opponent in (("heuristic", HEURISTIC), ("pretrained", MODEL)):
    _prepare = functools.partial(one_seat, _opponent)
    job(f"a `SingleSeat` step against `{_name}`")(_prepare)
    job(f"a single-seat `make_vec` against `{_name}`, a row", 8, 256)(_prepare)


@job("an OpenSpiel action")
def in_open_spiel(rules: Rules, size: int) -> Timed:
    named = rules.to_dict() | {"last_level": 14}
    start = importlib.import_module("shengji_env.openspiel").ShengjiGame(named).new_initial_state()
    random = np.random.default_rng(0)
    while start.is_chance_node():
        start.apply_action(random.choice(start.legal_actions()))

    def play() -> int:
        state = start.clone()
        while not state.is_terminal():
            state.apply_action(state.legal_actions()[0])
        return len(state.history()) - len(start.history())

    return play, play()


def midgame(rules: Rules) -> Game:
    return moments(rules)[-5]


@job("`sample_positions`, a deal", 8, 1024)
def sampling(rules: Rules, size: int) -> Timed:
    game = midgame(rules)
    return functools.partial(sample_positions, game.observe(game.seat), size), size


@job("`played_by` the heuristic, a whole deal", 8, 1024)
def rolling_out(rules: Rules, size: int) -> Timed:
    starts = Positions.of([moments(rules)[0]] * size)
    return functools.partial(starts.played_by, HEURISTIC.compiled_mover()), size


@job("`pretrained.values`, a row", 8, 1024)
def valuing(rules: Rules, size: int) -> Timed:
    return functools.partial(MODEL.values, spread(rules, size)[0].positions()), size


@job("`pretrained+search.act`")
def searching(rules: Rules, size: int) -> Timed:
    return each_observation(rules, agents.load("pretrained+search").act)


@job("the review, a deal")
def reviewing(rules: Rules, size: int) -> Timed:
    judge = importlib.import_module("agents.review").judge_moves
    return lambda: [*judge(deal(rules), 0, MODEL)], 1


def in_the_arena(player: str, stats: bool, rules: Rules, size: int) -> Timed:
    compare = functools.partial(agents.arena.compare, player, "heuristic", size, rules=rules)
    return functools.partial(compare, stats=stats), compare()["games"]


for _name, _player, _stats in (
    ("`heuristic`", "heuristic", False),
    ("`heuristic` with `--stats`", "heuristic", True),
    ("`pretrained`", "pretrained", False),
):
    _prepare = functools.partial(in_the_arena, _player, _stats)
    job(f"the arena, a game of {_name}", 8, 256)(_prepare)


@functools.cache
def data_set(rules: Rules, deals: int) -> Path:
    folder = Path(SCRATCH.name, f"{hash(rules)}-{deals}")
    words = [f"{name}={value}".lower() for name, value in rules.to_dict().items()]
    options = ["--deals", str(deals), "--out", str(folder), "--rules", *words]
    command = [sys.executable, "-m", "agents.dataset", "heuristic", *options]
    subprocess.run(command, check=True, capture_output=True)
    assert json.loads((folder / "dataset.json").read_bytes())["shards"]
    return folder


@job("a shuffled `DataLoader` of so many deals, a row", 64, 640)
def loading(rules: Rules, size: int) -> Timed:
    from torch.utils.data import DataLoader, RandomSampler

    from agents.neural import DecisionDataset

    rows = DecisionDataset(data_set(rules, size))
    loader = DataLoader(rows, 256, sampler=RandomSampler(rows, True, 4096))
    return lambda: [len(batch["action"]) for batch in loader], 4096


@job("`train.Collector`, a deal", 8, 256)
def collecting(rules: Rules, size: int) -> Timed:
    import train
    from agents.neural import load_model

    return train.Collector.of(load_model("pretrained"), deals=size, rules=rules).collect, size
