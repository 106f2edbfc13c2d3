import random
import shutil
import subprocess
import sys

import numpy as np
import pytest
from helpers import ROOT, STORED, random_play, random_rules

from agents.beliefs import load_beliefs
from agents.beliefs.reader import SHIPPED
from agents.models.playable import PRETRAINED
from agents.registry import resolve
from shengji_env import OBSERVATION_SIZE, Game, Rules, block
from shengji_env.knowledge.guessing import sample_positions
from train.beliefs.evaluation import evaluate
from train.beliefs.examples import examples_of


def in_the_play(seed=3):
    game, bot = Game.draw(seed), resolve("pretrained").build()
    while len(game.tricks) < 4:
        game.step(bot.act(game.observe(game.seat)))
    return game


def mean_hands(samples):
    states = np.stack([samples.game(row).state() for row in range(len(samples))])
    return np.vstack([block(states, "hands").mean(0), block(states, "true_bottom").mean(0)])


@pytest.mark.parametrize(
    ("tables", "least"),
    [([Rules()], 0.25), ([Rules.classic()], 0.1), ([Rules(seats=5), Rules(decks=2)], 0.1)],
)
def test_the_shipped_beliefs_remove_much_of_the_samplers_error(tables, least):
    examples = examples_of([resolve("pretrained")], 150, tables, 0.01, np.random.default_rng(9))
    shares = evaluate(load_beliefs(), examples)
    assert shares["suit lengths, with any cards"]["low"] > least
    assert ("who ends on the dealer's side" in shares) == bool(tables[0].calls)


def test_samples_come_out_as_the_reading_says():
    game, beliefs = in_the_play(), load_beliefs()
    seen = game.observe(game.seat)
    expected = beliefs.read(seen).cards
    samples = beliefs.sample_positions(seen, 1000), sample_positions(seen, 1000)
    believed, even = (np.square(mean_hands(each) - expected).sum() for each in samples)
    assert believed < even / 3


@pytest.mark.parametrize("seed", range(6))
def test_a_reading_fills_every_hand_with_cards_that_exist(seed):
    rng, beliefs = random.Random(seed), load_beliefs()
    game = Game.draw(seed, rules=random_rules(rng))
    for number, _ in enumerate(random_play(game, seed)):
        if number % 9 == 0 and not game.result:
            state, (cards, sides) = game.state(), beliefs.read(game.observe(game.seat))
            assert cards[:6].sum(1) == pytest.approx(block(state, "hands").sum(1), abs=0.01)
            assert np.array_equal(cards[0], block(state, "hand"))
            assert (cards.sum(0) + block(state, "played").sum(0) < game.rules.decks + 1e-4).all()
            assert (block(state, "dealer_side") <= sides).all() and (sides <= 1).all()


def test_no_reading_has_more_copies_than_are_unseen():
    game, bot, states = Game.draw(4), resolve("pretrained").build(), []
    while not game.result:
        states.append(game.state())
        game.step(bot.act(game.observe(game.seat)))
    states = np.stack(states)[block(np.stack(states), "phase")[:, 4] > 0]
    cards = load_beliefs().read_batch(states[:, :OBSERVATION_SIZE]).cards
    hands = block(states, "hands")
    assert cards.sum(1) == pytest.approx(hands.sum(1) + block(states, "true_bottom"), abs=1e-4)
    assert cards[:, :6].sum(2) == pytest.approx(hands.sum(2), abs=0.01)


@pytest.mark.parametrize("teams", ["called", "fixed"])
def test_a_side_that_is_proven_is_certain_and_one_that_is_certain_is_true(teams):
    beliefs, certain = load_beliefs(), 0
    for seed in range(4):
        game, readings = Game.draw(seed, rules=Rules(teams=teams)), []
        for now in random_play(game, seed, every=6):
            chances = np.roll(beliefs.read(now.observe(now.seat)).dealer_side, now.seat)
            readings.append((now.view(now.seat).roles, chances))
        sides = np.isin(range(6), game.result.dealer_side)
        for roles, chances in readings:
            is_certain = np.isin(chances, (0, 1))
            assert is_certain[np.array(roles) != "unknown"].all()
            assert np.array_equal(chances[is_certain], sides[is_certain])
            certain += (chances == 0).sum()
    assert certain > 50


def test_odds_in_any_memory_order_give_the_same_samples():
    game, odds = in_the_play(), np.random.default_rng(0).random((54, 7)).T + 0.1
    one, other = (sample_positions(game.observe(game.seat), 3, odds=x) for x in (odds, odds.copy()))
    assert np.array_equal(one.state(), other.state())


def test_odds_make_a_card_likelier_in_their_place():
    game = in_the_play()
    seen, odds = game.observe(game.seat), np.ones((7, 54))
    even = mean_hands(sample_positions(seen, 300, odds=odds))
    slot = even[2].argmax()
    odds[2, slot] = 1e-3
    assert mean_hands(sample_positions(seen, 300, odds=odds))[2, slot] < 0.1 < even[2, slot]


@pytest.mark.parametrize("odds", [np.ones((6, 54)), np.zeros((7, 54)), np.full((7, 54), np.nan)])
def test_odds_of_the_wrong_shape_or_size_are_refused(odds):
    game = Game(1)
    with pytest.raises(ValueError, match="odds must"):
        sample_positions(game.observe(game.seat), 1, odds=odds)


def test_a_seat_that_is_not_to_move_is_refused():
    game = in_the_play()
    with pytest.raises(ValueError, match="seat to move"):
        load_beliefs().read(game.observe((game.seat + 1) % 6))


def test_stored_beliefs_open_and_other_files_are_refused(tmp_path):
    game = in_the_play()
    assert load_beliefs(STORED / "beliefs-v1.safetensors").odds(game.observe(game.seat)).std() > 0
    with pytest.raises(ValueError, match="not a shengji-env beliefs"):
        load_beliefs(PRETRAINED)
    (tmp_path / "cut").write_bytes(SHIPPED.read_bytes()[:-9])
    with pytest.raises(ValueError, match="truncated"):
        load_beliefs(tmp_path / "cut")


def test_the_command_learns_and_never_overwrites(tmp_path):
    out = tmp_path / "new" / "beliefs.safetensors"
    words = f"-m train.beliefs heuristic {shutil.copy(PRETRAINED, tmp_path)} --out {out}"
    words += " --deals 1500 --epochs 2 --judged-deals 150 --mixed-rules any"
    first, second = (
        subprocess.run([sys.executable, *words.split()], capture_output=True, text=True, cwd=ROOT)
        for _ in range(2)
    )
    row = next(line for line in first.stdout.splitlines() if "with any cards" in line)
    assert float(row.split()[-2].rstrip("%")) > 5
    assert tmp_path.name.encode() not in out.read_bytes()
    assert second.returncode == 1 and "choose a new file" in second.stderr


def test_a_batch_is_read_as_its_rows_are_and_a_bad_row_is_named():
    games = [
        game for seed in (1, 2, 3) for game in map(Game.copy, random_play(Game.draw(seed), seed))
    ]
    seen = np.stack([game.observe(game.seat)["observation"] for game in games if not game.result])
    beliefs = load_beliefs()
    cards, sides = beliefs.read_batch(seen)
    assert len(seen) > 600
    for row in range(0, len(seen), 37):
        alone = beliefs.read(seen[row])
        assert np.allclose(alone.cards, cards[row], atol=1e-5)
        assert np.allclose(alone.dealer_side, sides[row], atol=1e-5)
    block(seen, "hand")[555] = 9
    with pytest.raises(ValueError, match="row 555 is no observation"):
        beliefs.read_batch(seen)
    assert beliefs.read_batch(seen[:0]).cards.shape == (0, 7, 54)
