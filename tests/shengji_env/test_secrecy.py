"""All that the manual offers to a seat is equal in deals that differ only in what it cannot see."""

import dataclasses
import random

import numpy as np
import pyspiel
import pytest
from helpers import game_at, size_for

import shengji_env.openspiel  # noqa: F401
from shengji_env import (
    CARD_NAMES,
    PASS,
    BatchEnv,
    Game,
    Positions,
    Rules,
    observation_in,
    public_events,
    raw_env,
)
from shengji_env.__main__ import scenes
from shengji_env.features import action_features, match_features
from shengji_env.knowledge.guessing import sample_positions


def plain(value):
    if isinstance(value, dict):
        return {key: plain(each) for key, each in value.items()}
    return value.tolist() if isinstance(value, np.ndarray) else value


def offered(game, seat):
    """At the seat's own turn. Out of turn, when it is asked would itself be a tell."""
    seen, view, record = game.observe(seat, True), game.view(seat), game.to_record(seat=seat)
    rows = {key: array[None] for key, array in seen.items()}
    guesses = sample_positions(seen, 2, seed=0)
    batch = BatchEnv(1, rules=game.rules, history=True, render_mode="ansi")
    step = batch.reset(games=[game])
    in_batch = [step.observation, step.action_mask, step.history, batch.render(0)]
    shown = {
        "observe": seen,
        "view": (dataclasses.asdict(view), str(view)),
        "hand and picks": (game.hand(seat), game.legal_actions()),
        "events": game.events_seen_by(seat),
        "tricks": game.tricks,
        "transcript": game.transcript(seat),
        "picture": game.picture(seat).tobytes(),
        "record": str(record),
        "record's observation": observation_in(record, True),
        "stream": public_events(rows["observation"], rows["history"]),
        "situation": action_features(rows["observation"], rows["action_mask"])[0],
        "actions": action_features(rows["observation"], rows["action_mask"])[1],
        "match": match_features(rows["observation"]),
        "positions": Positions.of([game]).observe(True),
        "guesses": (guesses.state().tolist(), guesses.game(0).events),
        "batch": [*map(plain, in_batch)] if len(game.legal_actions()) > 1 else None,
    }
    return plain(shown)


def twin_of(game, seat, rng):
    """The same public moves, with the cards exchanged that others neither show nor play."""
    start, rules = game.start, game.rules
    deck = start.deck.split()
    receivers = rules.receivers(start.first if start.dealer is None else start.dealer)
    used = {card for move in game.moves for card in move.text.split()}
    free = [place for place, to in enumerate(receivers) if to != seat and deck[place] not in used]
    for _ in range(200):
        other = [*deck]
        # Cards that can bid decide who is asked, so one of them always moves.
        bids = [place for place in free if deck[place][1] in (start.level, "J")] or free
        for one, two in zip(rng.choices(bids, k=4), rng.choices(free, k=4), strict=True):
            other[one], other[two] = other[two], other[one]
        settings = {"level": start.level, "dealer": start.dealer, "first": start.first}
        if twin := replayed(game, Game(deck=other, rules=rules, **settings), seat):
            return twin
    pytest.fail("no twin was found")


def moment_of(game):
    return game.phase, game.seat, game.view(game.seat).dealer, int(game.raw.state["dealt"])


def replayed(game, twin, seat):
    """Other seats pass whenever they are asked in the twin alone. None if the moves do not fit it."""
    real = game.rewound(0)
    for move in [*game.moves, None]:
        if move is None or move.text != "pass" or move.seat == seat:
            while moment_of(twin) != moment_of(real):
                if twin.phase not in ("bid", "swap") or twin.seat == seat:
                    return None
                twin.step(PASS)
            if twin.raw.own["turn"] != real.raw.own["turn"]:
                return None
            if move and not twin.is_legal(move.text):
                return None
            if move:
                twin.play(move.text)
        if move:
            real.play(move.text)
    told = [[event[:3] for event in each.events if event.kind != "take"] for each in (twin, game)]
    return twin if told[0] == told[1] else None


@pytest.mark.parametrize("seed", range(16))
def test_everything_offered_to_a_seat_is_equal_in_a_twin_deal(seed):
    rng, game, other_passes = random.Random(seed), game_at(size_for(seed), seed), 0
    if seed % 4 == 0:
        game = Game.draw(seed, level="2", dealer=None, rules=game.rules)
    moments = {}
    while len(game.tricks) < 2:
        moments.setdefault(game.phase, []).append(game.copy())
        passes = game.phase in ("bid", "swap") and rng.random() < 0.85
        game.play("pass" if passes else game.view(game.seat).move_by(random_player(rng)))
    for now in map(rng.choice, moments.values()):
        twin = twin_of(now, now.seat, rng)
        real, other = offered(now, now.seat), offered(twin, now.seat)
        assert [name for name in real if real[name] != other[name]] == []
        other_passes += twin.movers != now.movers
    assert other_passes or game.rules.packet == 35


def random_player(rng):
    return lambda seen: rng.choice(seen["action_mask"].nonzero()[0])


def classic_twins():
    """Seat 1 gets its first level card sooner in one than in the other, and so passes more often."""
    deck = list(CARD_NAMES * 2)
    other = [*deck]
    other[13], other[14] = deck[14], deck[13]
    return deck, other


def test_an_events_move_counts_no_pass():
    moves, films = [], []
    for deck in classic_twins():
        game = Game(deck=deck, dealer=0, rules="classic")
        while game.phase == "bid":
            game.step(PASS)
        game.play(game.hand(0)[:8])
        moves.append(game.events[0].move)
        films.append([(str(scene.view), scene.events) for scene in scenes(game, 0)])
        assert [(e.kind, e.move) for e in game.events_seen_by(0)] == [
            ("flip", 0),
            ("take", 0),
            ("bury", 1),
        ]
    assert moves == [86, 69] and films[0] == films[1]


def test_pettingzoo_and_openspiel_tell_a_seat_the_same_in_twin_deals():
    told = []
    for deck in classic_twins():
        table, shown = raw_env(rules=Rules.classic(), history=True, render_mode="ansi"), []
        table.reset(options={"deck": deck, "level": "2", "dealer": 0})
        state = pyspiel.load_game("python_shengji_classic(dealer=0)").new_initial_state()
        for card in deck:
            state.apply_action(CARD_NAMES.index(card))
        while table.unwrapped.game.phase != "play":
            if state.current_player() == 0:
                shown += [[*map(plain, table.last())], table.render()]
                shown += [state.information_state_string(0), state.information_state_tensor(0)]
                shown += [state.observation_string(0), state.observation_tensor(0)]
            table.step(action := state.legal_actions()[-1])
            state.apply_action(action)
        told.append(shown)
    assert told[0] == told[1] and len(told[0]) > 20
