"""The built-in architectures as NumPy runs them, beside PyTorch."""

import concurrent.futures
import subprocess
import sys

import gymnasium
import numpy as np
import pytest
import torch
from helpers import STORED
from models import decisions, is_at_rest, logits_of, model_of, values_of

import agents
from agents.models.playable import PRETRAINED
from agents.networks import FeatureCritic, FeaturePolicy
from agents.neural.trainable import Model
from agents.players.model import RulesWarning
from shengji_env import SINGLE_SEAT_ID, BatchEnv, Game, Positions, Rules
from shengji_env.envs.playing import play_on
from shengji_env.features import (
    ACTION_FEATURES,
    DEAL_FEATURES,
    SEAT_FEATURES,
    SITUATION_FEATURES,
)

TOLERANCE = {"rtol": 1e-4, "atol": 1e-4}


def scrambled(policy, critic):
    model = model_of(policy, critic, avoids_hopeless_throws=True)
    for weight in model.parameters():
        torch.nn.init.normal_(weight, std=weight.shape[-1] ** -0.5, generator=torch.manual_seed(0))
    return model


MODELS = {
    "shipped": lambda: Model.load(PRETRAINED),
    "version 1": lambda: Model.load(STORED / "model-v1.safetensors"),
    "tiny": lambda: scrambled(FeaturePolicy(2, 2), FeatureCritic(2)),
    "odd": lambda: scrambled(FeaturePolicy(37, 19), FeatureCritic(51)),
    "wide": lambda: scrambled(FeaturePolicy(400, 176), FeatureCritic(290)),
    "other inputs": lambda: scrambled(
        FeaturePolicy(24, 16, SITUATION_FEATURES[:5:-1], ACTION_FEATURES[::2]),
        FeatureCritic(20, DEAL_FEATURES[::-2], SEAT_FEATURES[:-3]),
    ),
    "for matches": lambda: scrambled(
        FeaturePolicy(24, 16).with_todays_inputs(True),
        FeatureCritic(20, zero_sum=False).with_todays_inputs(True),
    ),
}


@pytest.mark.parametrize("kind", MODELS)
def test_it_gives_what_pytorch_gives(kind, tmp_path):
    observations, masks, states = decisions()
    model = MODELS[kind]()
    model.save(tmp_path / "model")
    with torch.no_grad():
        logits, values = logits_of(model, observations, masks), values_of(model, states)
    bot = agents.load(tmp_path / "model")
    scores = bot.score_actions(observations, masks)
    assert (np.isfinite(scores) == masks).all()
    expected = [each.log_softmax(0) for each in logits.split(masks.sum(1).tolist())]
    np.testing.assert_allclose(scores[masks > 0], torch.cat(expected), **TOLERANCE)
    np.testing.assert_allclose(bot.value_states(states), values, **TOLERANCE)
    chosen = scores[np.arange(len(masks)), bot.act_batch(observations, masks)]
    assert (chosen == scores.max(1)).all()


def test_a_row_gives_the_same_bits_in_any_batch_and_on_any_thread():
    (observations, masks, states), bot = decisions(), agents.load("pretrained")
    states = np.resize(states, (len(masks), states.shape[1]))

    def opinions(rows):
        seen = observations[rows], masks[rows]
        return bot.act_batch(*seen), bot.score_actions(*seen), bot.value_states(states[rows])

    whole, rng = opinions(slice(None)), np.random.default_rng(0)
    batches = [rng.permutation(len(masks))[:size] for size in (0, 1, 2, 23, 24, 25, 500, 501, 502)]
    with concurrent.futures.ThreadPoolExecutor(3) as pool:
        for rows, found in zip(batches, pool.map(opinions, batches), strict=True):
            for part, expected in zip(found, whole, strict=True):
                assert np.array_equal(part, expected[rows])


def test_compiled_playouts_are_the_models_own_play():
    bot, games = agents.load("pretrained"), [Game(seed) for seed in range(30)]
    batch = BatchEnv(len(games), autoreset=False)
    step = batch.reset(games=games)
    for _ in play_on(batch, step, lambda now, _: bot.act_batch(now.observation, now.action_mask)):
        pass
    expected = batch.positions().outcome()
    found = Positions.of(games).played_by(bot.compiled_mover()).outcome()
    for part, wanted in zip(found, expected, strict=True):
        assert np.array_equal(part, wanted)
    assert not hasattr(agents.load("pretrained+sample"), "compiled_mover")


def test_compiled_opponents_say_when_the_rules_are_not_their_own():
    settings = {"opponents": agents.load("pretrained-v2"), "rules": Rules(throws=False)}
    with pytest.warns(RulesWarning, match="throws"):
        gymnasium.make_vec(SINGLE_SEAT_ID, 2, **settings).reset(seed=0)


def test_values_are_refused_wherever_the_critic_has_learned_none():
    game, bot, kinds = Game.draw(2), agents.load("pretrained"), set()
    start = game.state()
    while True:
        if is_at_rest(game):
            assert np.isfinite(bot.value_states([start, game.state()])).all()
        else:
            with pytest.raises(ValueError, match=r"row 1 .*only deals at rest"):
                bot.value_states([start, game.state()])
            kinds.add(game.phase)
        if game.result:
            break
        game.step(bot.act(game.observe(game.seat)))
    assert kinds >= {"bury", "call", "play", "over"}


def test_playing_imports_no_pytorch():
    script = """
import sys, agents, agents.arena.__main__, shengji_table.__main__
from shengji_env import Game
game = Game.draw(0)
for name in ("heuristic", "pretrained", "pretrained+sample", "pretrained+search@24"):
    game.step(agents.load(name).act(game.observe(game.seat)))
print(sorted({"torch", "tensorboard", "matplotlib"} & set(sys.modules)))
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout.strip() == "[]", done.stderr
