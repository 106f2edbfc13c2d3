import hashlib
from collections import Counter

import numpy as np
import pytest
from helpers import SIZES, cards, dense_game, game_at, position, size_for
from plain_rules import Order

import agents
from agents.arena import compare
from shengji_env import BatchEnv, Game, Rules
from shengji_env.knowledge.guessing import sample_positions


def next_move(name, game):
    bot, made = agents.load(name), len(game.moves)
    while len(game.moves) == made:
        game.step(bot.act(game.observe(game.seat)))
    return game.moves[-1].text


@pytest.mark.parametrize(
    "name",
    [
        "random",
        "baseline",
        "heuristic",
        "search@48",
        "pretrained",
        "pretrained+search@48",
        "baseline+search@36",
    ],
)
@pytest.mark.filterwarnings("ignore:this model was trained")
def test_every_player_finishes_deals_under_any_rules(name):
    bot, rules = agents.load(name), Rules(1, True, False, False, True, "linear")
    games = (
        [dense_game(0, 4)[0]]
        if name.startswith("baseline+")
        else [
            Game.draw(1, rules=rules),
            dense_game(1, 10)[0],
            game_at((4, 2), 1, "fixed"),
            game_at((5, 3), 2),
        ]
    )
    for game in games:
        while game.phase != "over":
            game.step(bot.act(game.observe(game.seat)))
    with pytest.raises(ValueError, match="no action is legal"):
        bot.act(game.observe(0))


@pytest.mark.parametrize("name", ["baseline", "heuristic", "pretrained"])
def test_one_at_a_time_equals_a_batch(name):
    bot, batch = agents.load(name), BatchEnv(4, autoreset=False)
    out = batch.reset()
    while not out.done.all():
        actions = bot.act_batch(out.observation, out.action_mask)
        row = out.done.argmin()
        assert actions[row] == bot.act(
            {"observation": out.observation[row], "action_mask": out.action_mask[row]}
        )
        out = batch.step(actions)


def test_random_is_uniform_over_the_legal_actions():
    masks = np.zeros((6000, 217), np.int8)
    masks[:, [0, 100, 216]] = 1
    counts = Counter(agents.load("random").act_batch(masks, masks).tolist())
    assert sorted(counts) == [0, 100, 216] and min(counts.values()) > 1850


def test_baseline_is_frozen():
    bot, batch, digest = agents.load("baseline"), BatchEnv(64, seed=1), hashlib.sha256()
    out = batch.reset()
    for _ in range(400):
        actions = bot.act_batch(out.observation, out.action_mask)
        digest.update(actions.astype("u1").tobytes())
        out = batch.step(actions)
    assert digest.hexdigest()[:16] == "c0702ede12870837"


def test_the_players_rank_as_they_should():
    assert compare("baseline", "random", 400)["mean"] == pytest.approx(0.9, abs=0.1)
    assert compare("heuristic", "baseline", 1500)["low"] > 0.15
    assert compare("pretrained", "heuristic", 200)["low"] > 0.15


@pytest.mark.parametrize(
    "rules", [Rules.classic(), *(Rules(seats=s, decks=d) for s, d in SIZES[1:])]
)
def test_the_rule_based_players_rank_alike_at_every_table(rules):
    assert compare("baseline", "random", 200, rules=rules)["low"] > 0.3
    assert compare("heuristic", "baseline", 600, rules=rules)["low"] > 0


@pytest.mark.parametrize(
    ("calls", "last_hand", "expected"),
    [("HA#1", "H3K4", "H3"), ("DA#1", "H3K4", "H3"), ("DA#1", "S3 C34", "S3")],
)
def test_the_heuristic_withholds_points_from_an_enemy_and_ruffs(calls, last_hand, expected):
    game = position(["HA C56", "H5 C78", "HT C78", "H6 C78", "H7 C99", last_hand], calls=calls)
    for play in ("HA", "H5", "HT", "H6", "H7"):
        game.play(play)
    assert next_move("heuristic", game) == expected


def test_the_heuristic_cashes_a_winner_and_feeds_a_known_friend():
    game = position(
        ["HAA49 D38", "H345 C789", "H678 C789", "H346 C456", "H789 C456", "H3QK C3JQ"],
        dealer=5,
        leader=0,
        calls="HA#1",
    )
    assert next_move("heuristic", game) == "HA HA"
    for play in ("H34", "H67", "H34", "H78"):
        game.play(cards(play))
    assert "HK" in next_move("heuristic", game)


def check_samples(game, seed):
    seen, view, order = game.observe(game.seat), game.view(game.seat), Order(game.trump, game.level)
    # Odds that are wildly wrong stand for players that beliefs have never met.
    odds = 10 ** np.random.default_rng(seed).uniform(-4, 4, (7, 54)) if seed % 2 else None
    samples = sample_positions(seen, 4, seed, odds)
    assert len(samples) == 4
    for guess in map(samples.game, range(4)):
        assert (guess.observe(view.seat)["observation"] == seen["observation"]).all()
        hands = [guess.hand(seat) for seat in range(game.rules.seats)]
        bottom = [] if view.phase == "bid" else guess.bottom
        assert list(map(len, hands)) == [len(game.hand(seat)) for seat in range(game.rules.seats)]
        assert (
            max(
                Counter(card for cards in (*hands, *view.played, bottom) for card in cards).values()
            )
            <= game.rules.decks
        )
        assert bottom == view.bottom or view.bottom is None
        for seat, hand in enumerate(hands):
            assert not any(order.suit(card) in view.voids[seat] for card in hand)
            assert not Counter(view.shown[seat]) - Counter(hand)
            pairs = [
                card for card in hand if hand.count(card) == 2 and card not in view.played[seat]
            ]
            assert not any(order.suit(card) in view.no_pairs[seat] for card in pairs)
        buriers = {move.seat for move in game.moves if move.phase == "bury"} | {view.burier} - {
            None
        }
        with_others = Counter(
            bottom + [c for s in buriers - {view.seat} for c in hands[s] + view.played[s]]
        )
        assert not Counter(view.passed_on) - with_others
        with_any = with_others + Counter(hands[view.seat] + view.played[view.seat])
        assert not any(Counter(bid.cards) - with_any for bid in view.bids if bid.seat in buriers)
    return sum(map(len, view.voids))


@pytest.mark.parametrize("seed", range(16))
def test_sampled_hands_never_contradict_the_observation(seed):
    game = game_at(size_for(seed), seed)
    bot, most_voids, picks = agents.load("heuristic" if seed % 3 else "random", seed), 0, 0
    while game.phase != "over":
        if game.phase != "play" or picks % 3 == 0:
            most_voids = max(most_voids, check_samples(game, picks))
        game.step(bot.act(game.observe(game.seat)))
        picks += 1
    assert most_voids >= game.rules.seats


@pytest.mark.parametrize("seed", range(16))
def test_samples_fit_set_positions_too(seed):
    game, bot = dense_game(seed, 6, size_for(seed))[0], agents.load("heuristic")
    while game.phase != "over":
        check_samples(game, seed)
        game.step(bot.act(game.observe(game.seat)))


def test_search_repeats_and_improves_on_its_base():
    class Wasteful:
        def act(self, observation):
            return int(np.flatnonzero(observation["action_mask"])[-1])

    game = position(
        ["H34", "H56", "H56", "H78", "H78", "S3 BJ"], bottom="DK DK DK DT DT DT", calls="H3#1"
    )
    for play in ("H3", "H5", "H5", "H7", "H7"):
        game.play(play)
    seen = game.observe(5)
    keeps_the_joker = game.legal_actions()[0]
    assert Wasteful().act(seen) != keeps_the_joker
    assert [agents.SearchAgent(Wasteful(), 180, seed=1).act(seen) for _ in range(2)] == [
        keeps_the_joker
    ] * 2
