"""In the classic game, the table's shipped model is the one that specialises in it."""

import pytest
from helpers import STORED
from rig import played_out, usual_bots

import agents
from agents.players.search import advice
from agents.registry import resolve
from shengji_env import Game, Record, Rules
from shengji_table.play.bots import Bots, read_model

TABLES = [
    (Rules.classic(), "pretrained-classic"),
    (Rules.classic(last_level="6"), "pretrained-classic"),
    (Rules.classic(throws=False), "pretrained"),
    (Rules(), "pretrained"),
]


def last_tricks(rules):
    """Seat 0 is to lead, with a few cards left."""

    def is_near_the_end(game):
        return len(game.hand(0)) <= 5 and game.seat == 0 and len(game.legal_actions()) > 1

    return played_out(Game.draw(2, rules=rules), "heuristic", is_near_the_end)


@pytest.mark.parametrize("opponents", ["pretrained", "pretrained+search"])
@pytest.mark.parametrize(("rules", "name"), TABLES)
def test_it_plays_hints_and_reviews(table, hasty_reviews, rules, name, opponents):
    host = table.start(game := last_tricks(rules), opponents=opponents).client()
    expected = [each.probability for each in advice.best_moves(agents.load(name), game)]
    hint = host.ask("hint", moment=host.table["moment"])["best"]
    assert [each["probability"] for each in hint] == expected

    host.finish_deal()
    record = Record.from_json(host.ask("export", match=host.table["match"])["text"])
    played = {
        each["model_sha256"] for each in record.notes["movers"]["cast"] if "model_sha256" in each
    }
    assert played == {resolve(name).sha256}

    judged = host.analysis(match=host.table["match"])["judged"]
    assert expected in [[each["probability"] for each in move["best"]] for move in judged]


def test_its_search_bids_without_searching_as_the_specialist():
    bot = usual_bots().playing_for("pretrained+search").at(Rules.classic())
    assert bot.base.recipe.name == "pretrained-classic" and bot.agent is not bot.quick


def test_a_users_model_keeps_its_place():
    bots = Bots(read_model(str(STORED / "model-v2.safetensors")))
    assert bots.model_at(Rules.classic()) is bots.advisor.agent
