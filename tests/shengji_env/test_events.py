"""`Game.events`, and `Positions`."""

import random

import numpy as np
import pytest
from helpers import finished, play_trick, position, random_rules, stacked_deck

import agents
from shengji_env import BatchEnv, Game, IllegalMove, Positions, make_action
from shengji_env.knowledge.guessing import sample_positions


def told(events):
    return [(event.kind, event.seat, " ".join(event.cards)) for event in events]


def test_the_events_before_the_play():
    game = Game(deck=stacked_deck({1: "H2", 4: "BJ BJ BJ BJ"}, bottom="D3 D4 D6 D7 D8 D9"))
    for phase, seat, move in (
        ("bid", 1, "H2"),
        ("swap", 4, "BJ BJ BJ BJ"),
        ("call", 1, "SA#1 HA#2"),
    ):
        while (game.phase, game.seat) != (phase, seat):
            game.play("D346789" if game.phase == "bury" else "pass")
        game.play(move)
    bottom = "D3 D4 D6 D7 D8 D9"
    assert told(game.events) == [
        ("bid", 1, "H2"),
        ("dealer", 1, ""),
        ("take", 1, bottom),
        ("bury", 1, bottom),
        ("swap", 4, "BJ BJ BJ BJ"),
        ("take", 4, bottom),
        ("bury", 4, bottom),
        ("call", 1, "SA#1 HA#2"),
    ]
    assert [len(event.cards) for event in game.events_seen_by(4)] == [1, 0, 0, 0, 4, 6, 6, 2]


def test_the_events_of_the_play():
    game = position(
        ["HAQ", "HK3", "H5 C3", "S34", "H67", "H89"], calls="HK#1 SA#1", bottom="SA DK", burier=5
    )
    for move in ("HA HQ", "HK", "H5", "S3", "H6", "H8", "S4", "H7", "H9", "HA", "H3", "C3"):
        game.play(move)
    events = game.events
    assert told(events[:4]) == [
        ("fail", 0, "HQ HA"),
        ("play", 0, "HQ"),
        ("play", 1, "HK"),
        ("join", 1, ""),
    ]
    assert [event.ahead for event in events if event.kind == "play"][:6] == [
        "match",
        "match",
        None,
        "ruff",
        None,
        None,
    ]
    scored = [
        (event.kind, event.seat, event.points, event.trick) for event in events if event.points
    ]
    assert scored == [("win", 3, 15, 0), ("bottom", 3, 20, 2)]
    assert told(events[-2:]) == [("bottom", 3, "DK SA"), ("reveal", 5, "")]


def test_a_last_play_that_goes_ahead_says_how():
    game = play_trick(["HKKAA", "H3333", "S3344", "C3456", "C3456", "S5555"])
    ahead = [event.ahead for event in game.events if event.kind == "play"]
    assert ahead == ["match", "bomb", "ruff", None, None, "trump_bomb"]


@pytest.mark.parametrize("seed", range(25))
def test_the_events_agree_with_the_moves_and_the_result(seed):
    game = finished(Game.draw(seed, rules=random_rules(random.Random(seed))), seed)
    events, result = game.events, game.result
    made = {}
    for event in events:
        if event.kind in ("bid", "swap", "bury", "call", "fail", "play"):
            made.setdefault(event.move, (event.seat, " ".join(event.cards)))
    assert made == {n: (m.seat, m.text) for n, m in enumerate(game.moves, 1) if m.text != "pass"}
    assert [sum(e.points for e in events if e.seat == seat) for seat in range(6)] == result.points
    joined = {event.seat for event in events if event.kind in ("join", "reveal")}
    assert sorted(joined | {game.dealer}) == result.dealer_side
    assert game.rewound(60).events == [event for event in events if event.move <= 60]


def test_positions_advance_as_games_do_and_never_change():
    games = [Game.draw(seed) for seed in range(3)]
    start = Positions.of(games)
    after = start.after([game.legal_actions()[0] for game in games])
    ends, bot = after.played_by(agents.load("heuristic").compiled_mover()), agents.load("heuristic")
    for row, game in enumerate(games):
        assert (start.game(row).state() == game.state()).all()
        game.step(game.legal_actions()[0])
        assert (after.game(row).state() == game.state()).all()
        while game.phase != "over":
            game.step(bot.act(game.observe(game.seat)))
        assert ends.outcome().rewards[row].tolist() == game.result.rewards
    out = BatchEnv(3, autoreset=False).reset(games=ends)
    assert out.done.all() and np.array_equal(out.rewards, ends.outcome().rewards)
    assert Positions.of(games).take([2, 2]).game(1).events == games[2].events


def test_positions_refuse_what_is_not_legal():
    both = Positions.of([Game.from_position(["H3 H5", "H4 H6"] * 3)] * 2)
    for bad in (make_action("H4"), -1, 217):
        with pytest.raises(IllegalMove, match=r"actions\[1\]"):
            both.after([make_action("H3"), bad])
    with pytest.raises(ValueError, match="from 0 to 1"):
        both.take([2])
    with pytest.raises(ValueError, match="not over"):
        both.outcome()
    with pytest.raises(ValueError, match="no history"):
        BatchEnv(2, history=True).reset(games=Positions(both.states))


def test_positions_come_from_any_iterable_and_keep_their_events():
    start = Positions.of(Game(seed) for seed in range(3))
    assert len(start) == len(Positions.joined(start.take([row]) for row in range(3))) == 3
    ends = start.played_by(agents.load("heuristic").compiled_mover())
    assert len(ends.game(2).tricks) > 5


@pytest.mark.parametrize("seat", [-1, 6])
def test_playing_until_a_seat_that_does_not_exist_is_refused(seat):
    with pytest.raises(ValueError, match="seats from 0 to 5"):
        Positions.of([Game(0)]).played_by(agents.load("heuristic").compiled_mover(), until=[seat])


def midgame(seed=3):
    game, bot = Game.draw(seed), agents.load("heuristic")
    while len(game.tricks) < 3 or not game.view(game.seat).picks:
        game.step(bot.act(game.observe(game.seat)))
    return game


def rebuilt_from(game, history):
    """Each way to a `Game` that was not played from its start."""
    seen, hands = game.observe(game.seat, history), [*map(game.hand, range(6))]
    batch = BatchEnv(1, history=history)
    batch.reset(games=[game])
    rebuilt = [batch.positions().game(0), sample_positions(seen, 1).game(0)]
    rebuilt += [Game.from_observation(seen, hands, game.bottom)]
    return [*rebuilt, *(Positions.of([game, each]).game(1) for each in rebuilt)]


@pytest.mark.parametrize(
    "ask",
    [
        lambda game: game.events,
        lambda game: game.events_seen_by(0),
        lambda game: game.tricks,
        lambda game: game.transcript(),
        lambda game: game.observe(0, history=True),
        lambda game: Positions.of([game]).observe(history=True),
    ],
)
def test_a_past_that_was_not_kept_raises_and_says_how_to_keep_it(ask):
    for game in rebuilt_from(midgame(), history=False):
        for now in (game.copy(), finished(game)):
            with pytest.raises(ValueError, match="history=True"):
                ask(now)
            assert "Seat" in str(now)
    for game in rebuilt_from(midgame(), history=True):
        assert ask(game)


def test_a_rebuilt_game_has_the_true_tricks_and_tells_its_next_move_whole():
    real = midgame()
    for game in rebuilt_from(real, history=True):
        assert game.tricks == real.tricks
    for game in [*rebuilt_from(real, history=False), *rebuilt_from(real, history=True)]:
        after = real.copy()
        while after.moves_made == real.moves_made:
            after.step(action := after.legal_actions()[-1])
            game.step(action)
        assert game.last_move.text == after.last_move.text == after.moves[-1].text


def test_a_batch_with_history_keeps_every_move():
    batch, game = BatchEnv(1, history=True, autoreset=False), Game.draw(5)
    step, bot = batch.reset(deal_seeds=[5]), agents.load("heuristic")
    while not step.done[0]:
        step = batch.step(bot.act_batch(step.observation, step.action_mask))
    while not game.result:
        game.step(bot.act(game.observe(game.seat)))
    assert batch.positions().game(0).moves == game.moves
    later = finished(Positions.of([middle := midgame()]).game(0))
    made = middle.moves_made
    assert later.rewound(made + 2).moves == later.moves[: made + 2]
    with pytest.raises(ValueError, match=f"from {made} to"):
        later.rewound(0)
