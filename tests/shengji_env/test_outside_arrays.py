"""Any array gets the right answer, or a ValueError that names the row and the cause."""

import numpy as np
import pytest
import torch
from helpers import ROOT, dense_game, game_at, random_play, run_python, size_for

import agents
from shengji_env import PASS, BatchEnv, Game, View, block, slot_actions
from shengji_env.features import action_features, critic_features, legal_actions
from shengji_env.observation import observation_space, state_space

NAMES = ["baseline", "heuristic", "pretrained", "search@24"]


@pytest.fixture(scope="module")
def steps():
    """Two steps in a row, from the middle of the play, and the second's states."""
    batch, bot = BatchEnv(8), agents.load("heuristic")
    out = batch.reset()
    for _ in range(120):
        before, out = out, batch.step(bot.act_batch(out.observation, out.action_mask))
    return before, out, batch.state()


def test_damaged_arrays_never_crash_hang_or_mislead_under_bounds_checks():
    done = run_python(
        ROOT / "tests/fuzzing.py", 0, 2500, env={"NUMBA_BOUNDSCHECK": "1"}, timeout=1200
    )
    assert done.returncode == 0, done.stderr[-3000:]
    assert min(map(int, done.stdout.split())) > 500  # both answered and refused


@pytest.mark.parametrize("seed", range(16))
def test_every_real_observation_and_state_passes(seed):
    size = size_for(seed)
    for start in (
        game_at(size, seed, "called" if seed % 3 else "fixed"),
        *(dense_game(seed + 16 * n, 10, size)[0] for n in range(3)),
    ):
        games = [*(game.copy() for game in random_play(start, seed)), start]
        seen = [game.observe(seat) for game in games for seat in range(size[0])]
        features = action_features(*(np.stack([each[key] for each in seen]) for key in seen[0]))
        critics = critic_features(np.stack([game.state() for game in games]))
        assert all(np.isfinite(each).all() for each in (*features[:2], *critics))


@pytest.mark.parametrize("name", NAMES)
def test_a_mask_from_elsewhere_is_refused_and_a_narrower_one_honoured(name, steps):
    (before, out, _), bot = steps, agents.load(name)
    for masks in (before.action_mask, np.roll(out.action_mask, 1, 0), np.ones((8, 217))):
        with pytest.raises(
            ValueError, match=r"row 0 has a bad mask: it allows an action that is not"
        ):
            bot.act_batch(out.observation, masks)
    narrower = out.action_mask.copy()
    narrower[range(8), bot.act_batch(out.observation, narrower)] = 0
    narrower[3] = 0
    actions = bot.act_batch(out.observation, narrower)
    assert narrower[range(8), actions].tolist() == [1, 1, 1, 0, 1, 1, 1, 1] and actions[3] == PASS
    narrower[5] = 1
    with pytest.raises(ValueError, match="row 5 "):
        bot.act_batch(out.observation, narrower)


@pytest.mark.parametrize("name", NAMES)
def test_a_scaled_observation_is_refused_and_a_tensor_taken(name, steps):
    out, bot = steps[1], agents.load(name)
    with pytest.raises(ValueError, match=r"row 0 is no observation.*without scaling"):
        bot.act_batch(out.observation / observation_space()["observation"].high, out.action_mask)
    tensors = (
        torch.tensor(out.observation).bfloat16().requires_grad_(),
        torch.tensor(out.action_mask) > 0,
    )
    expected = bot.act_seeded(out.observation, out.action_mask, range(8))
    assert (bot.act_seeded(*tensors, torch.arange(8)) == expected).all()
    one = {"observation": tensors[0][0], "action_mask": tensors[1][0]}
    assert out.action_mask[0, bot.act(one)]


def test_each_refusal_names_its_row_and_cause(steps):
    _, out, states = steps
    seen = np.tile(out.observation, (150, 1))
    block(seen, "played")[1100] = 4
    with pytest.raises(ValueError, match="row 1100 is no observation: it has more copies"):
        action_features(seen, np.tile(out.action_mask, (150, 1)), threads=2)
    block(seen, "hand")[0, 3] = 9
    with pytest.raises(ValueError, match="hand holds 9, and goes from 0 to 4"):
        View.from_observation(seen[0])
    with pytest.raises(ValueError, match="row 0 is no state"):
        critic_features(states / state_space().high)
    with pytest.raises(ValueError, match=r"row 0 is no observation: byte \d+ is 25[67]"):
        action_features(out.observation.astype(int) + 256, out.action_mask)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda out: action_features(out.observation[0], out.action_mask[0]), r"shape \(N, 1612\)"),
        (lambda out: action_features(out.observation, out.action_mask[1:]), "8 observations but 7"),
        (lambda out: action_features(out._asdict(), out.action_mask), "array of numbers"),
        (lambda out: critic_features(out.observation), r"shape \(N, 1990\)"),
        (lambda out: block(out.observation, "hands"), "1990 entries"),
        (lambda out: block(out.action_mask, "seat"), "1612 or 1990"),
        (lambda out: slot_actions(0 * out.observation), "row 0 .*not one-hot"),
        (lambda out: legal_actions(np.log(out.action_mask + 1e-9)), "row 0 is no mask"),
        (lambda out: legal_actions(out.action_mask).argmax([1.0]), "scores must have the shape"),
        (lambda out: legal_actions(0 * out.action_mask).argmax([]), "row 0 has an empty mask"),
        (
            lambda out: agents.load("random").act_seeded(out.observation, out.action_mask, [1]),
            "8 integers",
        ),
        (lambda out: agents.load("heuristic").act(out.observation[0]), "a dict of observation"),
    ],
)
def test_other_mistakes_name_their_cause(call, message, steps):
    with pytest.raises(ValueError, match=message):
        call(steps[1])


def test_a_guess_that_moves_a_shown_card_can_be_played_by_bots():
    game = Game.from_position(["HK H3 D3", "HA C3 C4", *["D5 D6 D7", "C6 C7 C8"] * 2], trump="S")
    game.play("HK H3")  # fails, and shows the king
    hands = [game.hand(seat) for seat in range(6)]
    hands[0], hands[2] = ["D5", "D3"], ["HK", "D6", "D7"]
    guess, bot = Game.from_observation(game.observe(1), hands), agents.load("heuristic")
    while guess.phase != "over":
        guess.step(bot.act(guess.observe(guess.seat)))
    assert guess.tricks[0].leader == 0 and guess.tricks[0].plays[:2] == [["H3"], ["HA"]]
