"""Players with `move(view)` in place of `act`."""

import random

import gymnasium
import pytest
from bots import HeuristicMoves
from helpers import dense_game, position, random_play, random_rules

import agents
from agents.arena import BotFailure, compare
from shengji_env import SINGLE_SEAT_ID, Game, IllegalMove, Record, View, as_agent
from shengji_env.envs.playing import finish_move


@pytest.mark.parametrize("seed", range(2))
def test_one_that_wraps_the_heuristic_scores_exactly_0_against_it(seed):
    report = compare(
        "bots:HeuristicMoves", "heuristic", 12, seed, random_rules(random.Random(seed))
    )
    assert report["mean"] == 0


def test_it_is_asked_once_from_the_start_even_after_a_forced_pick():
    game, player = position(["H555", "H34779"]), HeuristicMoves()
    bot = as_agent(player)
    game.play("H555")
    finish_move(game, lambda now: bot.act(now.observe(now.seat)))
    assert [(view.picks, len(view.hand)) for view in player.asked] == [([], 5)]
    assert game.moves[-1].text == "H3 H7 H7"


def test_it_is_asked_once_for_each_move_of_a_deal():
    game, player = Game.draw(3), HeuristicMoves()
    bot = as_agent(player)
    while game.phase != "over":
        game.step(bot.act(game.observe(game.seat)))
    assert [view.seat for view in player.asked] == [move.seat for move in game.moves]


def test_a_refused_move_is_asked_for_again_with_the_reason():
    class Learns:
        tries, heard = ["H3 H4", None, "红桃1010"], []

        def move(self, view):
            self.heard.append(view.refusal)
            assert view.refusal is None or view.refusal in str(view)
            return self.tries.pop(0)

    game = position(["H99", "H34TT"])
    game.play("H99")
    assert game.view(1).spell("HT HT") == [as_agent(Learns()).act(game.observe(1))]
    assert Learns.heard[:2] == [
        None,
        "The move 'H3 H4' was refused: you hold the pair HT HT and must play a pair.",
    ]


def test_one_that_never_moves_legally_stops_the_run_with_its_name_and_a_record():
    with pytest.raises(
        BotFailure, match=r"bots:NeverLegal gave no legal move in 5 tries.*rather not"
    ) as failure:
        compare("bots:NeverLegal", "baseline", 1)
    record = Record.from_json(failure.value.record)
    assert record.notes["players"][Game.from_record(record).seat] == "bots:NeverLegal"


@pytest.mark.parametrize("seed", range(6))
def test_a_view_judges_a_move_as_the_game_does(seed):
    rng, verdicts = random.Random(seed), set()
    for start in (Game.draw(seed), dense_game(seed, 8)[0]):
        for game in random_play(start, seed, every=5):
            view = View.from_observation(game.observe(game.seat))
            size = len(view.trick[0].cards) if view.trick else rng.choice([1, 2, 6])
            first = rng.randrange(len(view.hand))
            for move in (view.hand[first : first + size], "pass", "SA#1 HA#2"):
                verdicts.add(view.is_legal(move))
                assert view.is_legal(move) == game.is_legal(move)
    assert verdicts == {True, False} and not start.view(0).is_legal("pass")
    with pytest.raises(IllegalMove, match="do not hold"):
        position(["H3"]).view(0).spell("BJ")


def test_it_plays_wherever_agents_do():
    table = gymnasium.make(SINGLE_SEAT_ID, opponents=HeuristicMoves())
    plain = gymnasium.make(SINGLE_SEAT_ID, opponents=agents.load("heuristic"))
    assert (table.reset(seed=2)[0]["observation"] == plain.reset(seed=2)[0]["observation"]).all()
    for name in ("bots:HeuristicMoves+search", "bots:HeuristicMoves+only@play+search"):
        with pytest.raises(ValueError, match="pick by pick"):
            agents.load(name)
    assert agents.load("bots:First+only@play+search").rollouts == 192
