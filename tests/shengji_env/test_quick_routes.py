"""Each quick route gives just what the plain one does."""

import copy
import dataclasses
import pickle
import random

import gymnasium
import pytest
from helpers import dense_game, finished, game_at, random_play, size_for

import agents
from shengji_env import CARD_NAMES, Game, IllegalMove, Positions, RecordError, Rules
from shengji_env.engine.history import MOST_MOVES, MOST_PICKS
from shengji_env.game.spelling import spell


def outcome_of(attempt):
    try:
        return list(attempt())
    except IllegalMove as refusal:
        return str(refusal)


@pytest.mark.parametrize("seed", range(12))
def test_a_written_move_is_made_or_refused_as_the_search_spells_it(seed):
    played = finished(dense_game(seed, 8)[0] if seed % 3 else game_at(size_for(seed), seed), seed)
    game, rng = played.rewound(0), random.Random(seed)
    for move in played.moves:
        cards, hand = move.text.split(), game.hand(game.seat)
        others = [cards[1:], cards * 5, [*cards, rng.choice(hand)], ["pass"], ["pass", *cards]]
        others += [[*cards[1:], rng.choice(each)] for each in (hand, hand, CARD_NAMES)]
        for text in map(" ".join, [cards, *others]):
            trial = game.copy()
            made = outcome_of(lambda: trial.play(text) or trial.moves[-1].actions)  # noqa: B023
            assert made == outcome_of(lambda: spell(game.raw, text)), text  # noqa: B023
            assert isinstance(made, list) or trial.raw.memory == game.raw.memory
        game.play(move.text)
    assert Game.from_record(played.to_record()).moves == game.moves


def test_a_bad_move_among_plain_ones_is_named():
    record = finished(Game(3)).to_record()
    for index, bad in ((70, "BJ BJ BJ"), (71, 5), (72, "")):
        moves = [*record.deals[0].moves]
        moves[index] = bad
        deal = record.deals[0].model_copy(update={"moves": moves})
        with pytest.raises(RecordError, match=f"move {index + 1} "):
            Game.from_record(record.model_copy(update={"deals": [deal]}))


def test_a_game_from_positions_has_the_moves_that_its_log_kept():
    game = Game(4)
    while len(game.tricks) < 2:
        game.step(game.legal_actions()[0])
    later = Positions.of([game]).game(0)
    assert later.moves == game.moves and later.events == game.events
    assert finished(later).moves == finished(game).moves


@pytest.mark.parametrize("seats", [4, 6])
def test_the_log_has_room_for_a_deal_of_passes_and_failing_throws(seats):
    game = Game(0, rules=Rules(seats=seats, packet=1))
    while legal := game.legal_actions():
        game.step(legal[-1] if game.phase in ("bid", "swap") else legal[0])
    picks = [action for move in game.moves for action in move.actions]
    assert game.moves_made < MOST_MOVES and 300 < len(picks) < MOST_PICKS
    assert game.rewound(game.moves_made).result == game.result


def test_a_view_keeps_its_moment_however_late_it_is_read():
    for game in random_play(Game(5), 5, every=40):
        late, early = game.view(1), game.view(1)
        facts, ahead = dataclasses.asdict(early), game.copy()
        kept = ahead.view(1)
        finished(ahead)
        for view in (kept, pickle.loads(pickle.dumps(late)), copy.deepcopy(late)):
            assert dataclasses.asdict(view) == facts and view == early
        assert dataclasses.replace(late, hand=[]).level == facts["level"]
    with pytest.raises(dataclasses.FrozenInstanceError):
        late.hand = []


@pytest.mark.parametrize("name", ["heuristic", "baseline", "pretrained"])
def test_compiled_opponents_leave_the_record_that_they_would_if_asked(name):
    class Asked:
        act = agents.load(name).act

    records = []
    for opponents in (agents.load(name), Asked()):
        options = {"opponents": opponents, "episode": "match", "rules": Rules(last_level="3")}
        env = gymnasium.make("shengji/SingleSeat-v0", **options).unwrapped
        env.reset(seed=2)
        while not env.step(env.action_masks().argmax())[2]:
            pass
        records.append((env.match.to_record(), env.game.events))
    assert records[0] == records[1]
