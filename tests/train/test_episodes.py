"""Other learning problems: rewards, matches, endgames and fixed teams."""

import numpy as np
import pytest
import rewards
import torch
from models import values_of
from runs import (
    BRIEF,
    TINY,
    assert_resumes_to_the_same_model,
    explored,
    first_model_for,
    launch,
    resume,
    trainer_for,
)

import agents
from agents.actor import Actor
from agents.arena import compare
from agents.models.playable import PRETRAINED
from agents.neural.player import NeuralAgent
from agents.neural.trainable import Model
from shengji_env import BatchEnv, Game, Match, Rules
from shengji_env.envs.playing import play_game
from shengji_env.features import SITUATION_FEATURES
from train.collecting.dealing import dealt
from train.collecting.matches import Matches
from train.collecting.payoffs import Payoffs
from train.optimizing.ranks import Ranks
from train.running.evaluation import FINAL_SEED

SHORT_MATCHES = {"episode": "match", "rules": {"last_level": "3"}}


def own_values(agent, batch):
    return values_of(agent.model, batch.state()).detach().numpy()


def match_winners(rollout):
    return rollout.ends.states["result"]["won_match"] > 0


def test_win_pays_one_to_each_winner_and_nothing_for_points():
    rollout = explored(trainer_for({"reward": "win"}))
    assert np.array_equal(rollout.rewards, rollout.ends.outcome().rewards > 0)


def test_in_a_match_win_pays_only_those_who_win_it():
    trainer = trainer_for(SHORT_MATCHES | {"reward": "win", "deals": 12})
    rollouts = [explored(trainer, update) for update in range(3)]
    assert all(np.array_equal(each.rewards, match_winners(each)) for each in rollouts)
    paid = np.concatenate([each.rewards.any(1) for each in rollouts])
    assert paid.any() and not paid.all()


@pytest.mark.parametrize(("reward", "prize"), [("win", 1), ("rewards:noted", 10), ("levels", 0)])
def test_advances_on_a_matchs_prize_follow_the_levels_and_are_paid_back(reward, prize):
    trainer = trainer_for({"episode": "match", "rules": {"last_level": "4"}, "reward": reward})
    rollouts = [explored(trainer, update) for update in range(8)]
    payoffs = Payoffs(trainer.config, 1.0, None)
    paid = [payoffs.of(each.ends, each.bot_seats, None) for each in rollouts]
    advances = np.array([finals - rewards for rewards, finals in paid])
    ended = np.array([match_winners(each).any(1) for each in rollouts])
    for match, ends in enumerate(ended.T):
        if ends.any():
            total = advances[: ends.argmax() + 1, match].sum(0)
            assert total == pytest.approx([-prize * 1.4 / 6] * 6, abs=1e-5)
    assert ended.any()
    assert (advances[0] * rollouts[0].ends.outcome().rewards >= -1e-6)[~ended[0]].all()
    assert advances[0].any() == bool(prize)


def test_a_reward_function_is_told_of_the_deal_that_ended_and_not_the_next():
    trainer = trainer_for(SHORT_MATCHES | {"reward": "rewards:noted", "deals": 12, "forks": 0.0})
    explored(trainer)
    dealers = trainer.collector.matches.standings[:, 6] - 1
    rollout = explored(trainer, 1)
    outcome = rewards.OUTCOMES[-1]
    assert np.array_equal(outcome.dealer[dealers >= 0], dealers[dealers >= 0])
    assert outcome.dealer_side[np.arange(12), outcome.dealer].all()
    assert outcome.match_winners.any() and not (outcome.match_winners & ~outcome.won).any()
    assert rollout.rewards == pytest.approx(outcome.rewards + 10 * outcome.match_winners)


def test_the_critic_learns_a_large_reward_that_does_not_sum_to_zero(tmp_path):
    fast = {"updates": 5, "warm_start": 5, "minibatch": 16, "deals": 3, "critic_width": 32}
    launch(TINY | fast | {"reward": "rewards:always_300", "decay_share": 0.0}, tmp_path)
    batch, agent = BatchEnv(4), NeuralAgent(Model.load(tmp_path / "model.safetensors"))
    batch.reset()
    value = agent.model.header.reward_unit * own_values(agent, batch).mean()
    assert value == pytest.approx(300, rel=0.2)
    assert Model.load(tmp_path / "model.safetensors").header.points_weight == 0
    for_search = agent.value_states(batch.state())
    assert np.array_equal(for_search, agents.load("pretrained").value_states(batch.state()))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"reward": "wins"}, "exact, win or module:function"),
        ({"reward": "rewards:missing"}, "cannot load rewards:missing"),
        ({"reward": "rewards:one_number"}, r"shape \(N, 6\)"),
        ({"reward": "rewards:rarely_infinite"}, "inf, which is not finite"),
        ({"reward": "rewards:broken_at_a_matchs_end", "episode": "match"}, "nan, which is not"),
        ({"reward": "rewards:raises"}, r"AttributeError at rewards.py:\d+"),
        ({"episode": "game"}, "episode: .*'deal' or 'match'"),
        ({"endgame": 1}, "at least 2 cards"),
        ({"endgame": 36}, "endgame"),
    ],
)
def test_a_bad_reward_or_episode_is_refused_before_training(tmp_path, settings, message):
    with pytest.raises(ValueError, match=message):
        launch(TINY | settings, tmp_path / "run")
    assert not (tmp_path / "run").exists()


def test_a_match_carried_over_updates_goes_as_a_match_does():
    rules, bot = Rules(last_level="5"), agents.load("heuristic")
    carried, match, lengths = Matches(1, Ranks()), None, []
    for seed in range(12):
        game = (start := dealt(np.array([seed]), rules, carried.standing(1), True)).game(0)
        if match is None or match.winners:
            assert (game.dealer, game.view(0).levels) == (None, Game(0).view(0).levels)
            lengths.append(0)
        else:
            expected = match.next_deal()
            assert (game.dealer, game.level) == (expected.dealer, expected.level)
            assert game.view(0).levels == expected.view(0).levels
        match = Match(0, opening=game)
        play_game(game, lambda now: bot.act(now.observe(now.seat)))
        carried.advance(Actor([bot.player]).play(start).positions)
        lengths[-1] += 1
    assert len(lengths) > 1 < max(lengths)


def test_a_match_keeps_its_seating_and_is_worth_its_reward_plus_what_is_ahead():
    trainer = trainer_for(SHORT_MATCHES | {"learner_seats": 1, "deals": 12})
    first, second = explored(trainer), explored(trainer, 1)
    going = ~match_winners(first).any(1)
    assert np.array_equal(first.bot_seats[going], second.bot_seats[going])

    def critic(inputs):
        return np.tile(np.arange(1, 7), (len(inputs.deal), 1))

    critic.needs, critic.batch_size, critic.thread_safe = trainer.model.critic.needs, 5, True
    seeds, result = np.arange(12), first.ends.states["result"]
    paid, finals = Payoffs(trainer.config, 1.0, critic).of(first.ends, first.bot_seats, seeds)
    movers = dealt(seeds, Rules(), (result["levels"], result["next_dealer"])).seats
    expected = (np.arange(6) - movers[:, None]) % 6 + 1
    assert going.any() and not going.all()
    assert finals - paid == pytest.approx(expected * going[:, None])


def test_a_match_run_resumes_to_the_same_model_and_is_judged_in_matches(tmp_path, monkeypatch):
    settings = TINY | SHORT_MATCHES | {"updates": 5, "reward": "win"}
    assert_resumes_to_the_same_model(settings, 3, tmp_path, monkeypatch)
    result = resume(tmp_path / "whole", updates=6, deals=3, final_deals=6, eval_against="random")
    assert result["final"]["random"]["matches"] == 2
    assert result["final"]["random"]["match_win_rate"]["mean"] is not None


def test_a_deals_model_starts_a_match_run_unchanged_and_then_can_tell_the_levels():
    _, model, _ = first_model_for(
        BRIEF | {"init": "pretrained", "episode": "match", "reward": "win"}
    )
    grown, original = NeuralAgent(model), NeuralAgent(Model.load(PRETRAINED))
    games = [Game(1, dealer=0, levels=["2", level, *"2222"]) for level in "2A"]
    batch = BatchEnv(2)
    step = batch.reset(games=games)

    def opinions(agent):
        scores = agent.score_actions(step.observation, step.action_mask)
        return scores[:, step.action_mask[0] > 0], own_values(agent, batch)

    for new, old in zip(opinions(grown), opinions(original), strict=True):
        assert new == pytest.approx(old, abs=1e-4)
    for layer in (model.policy.situation, model.critic.seat):
        torch.nn.init.normal_(layer.weight, std=0.1)
    assert not any(np.allclose(*each) for each in opinions(NeuralAgent(model)))


@pytest.mark.parametrize("cards", [2, 8])
@pytest.mark.parametrize("episode", ["deal", "match"])
def test_in_an_endgame_the_policy_plays_only_the_last_cards(cards, episode):
    deals = explored(trainer_for({"endgame": cards, "deals": 24, "episode": episode}))
    column = dict(zip(SITUATION_FEATURES, deals.samples.inputs.situation.T, strict=True))
    assert column["phase.4"].all()
    assert round(35 * (column["hand_size"] + column["picked"] * 4 / 35).max()) == cards
    assert deals.ends.over.all() and deals.rewards.any(1).all()


def test_an_endgame_run_is_judged_in_endgames_and_can_go_on_with_longer_ones(tmp_path):
    result = launch(TINY | {"endgame": 4, "final_deals": 5, "eval_against": "random"}, tmp_path)
    arena = compare(f"{tmp_path}+endgame@4", "random+endgame@4", 5, FINAL_SEED)
    assert result["final"]["random"]["mean"] == arena["mean"]
    assert resume(tmp_path, updates=4, endgame=12, final_deals=0)["settings"]["endgame"] == 12


def test_fixed_teams_are_trained_on_and_stored_with_the_model(tmp_path):
    settings = {"rules": {"teams": "fixed"}}
    assert (explored(trainer_for(settings)).ends.outcome().dealer_side.sum(1) == 3).all()
    launch(TINY | settings, tmp_path)
    assert agents.load(tmp_path).rules == Rules(teams="fixed")
