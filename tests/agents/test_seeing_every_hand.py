"""Bots that ask for the state."""

import json

import gymnasium
import numpy as np
import pytest
from bots import First, Peeks

from agents.arena import compare
from agents.arena.tables import report_text
from agents.dataset import write_dataset
from shengji_env import OBSERVATION_SIZE, SINGLE_SEAT_ID, BatchAgent, Record, Rules, block


class PeeksInBatches(BatchAgent):
    wants_history = wants_state = True

    def act_batch(self, observations, masks, histories, states):
        assert np.array_equal(states[:, :OBSERVATION_SIZE], observations) and histories.ndim == 3
        assert (block(states, "hands")[:, 0] == block(observations, "hand")).all()
        return masks.argmax(1)


class PeeksAtNames:
    wants_state = True

    def move(self, view, hidden):
        assert hidden["hands"][view.seat] == view.hand
        if view.phase == "play":
            cards = [*hidden["hands"], *view.played, hidden["true_bottom"]]
            assert sum(map(len, cards)) == view.rules.deck_size
        return view.move_by(First().act)


class Fair(First):
    def act(self, observation):
        assert observation.keys() == {"observation", "action_mask"}
        assert all(each.base is None for each in observation.values())
        return super().act(observation)


@pytest.mark.parametrize("bot", [Peeks, PeeksInBatches, PeeksAtNames])
def test_only_the_player_that_asks_gets_the_state_and_it_is_marked(bot, tmp_path):
    report = compare(bot, Fair, 1, save_games=tmp_path)
    assert [each["all_seeing"] for each in report["players"]] == [True, False]
    assert report["mean"] == 0 and "player 0 (sees every hand)" in report_text(report)
    names = Record.load(tmp_path / "deal-000000-0.json").notes["players"]
    assert names[:2] == ["player 0 (sees every hand)", "player 1"]


def test_an_opponent_in_a_single_seat_environment_may_ask_too():
    env = gymnasium.make(SINGLE_SEAT_ID, opponents=[Peeks(), PeeksInBatches(), Fair()])
    seen, done = env.reset(seed=1)[0], False
    while not done:
        seen, reward, done, *_ = env.step(Fair().act({key: seen[key].copy() for key in seen}))
    assert reward != 0


def test_a_data_set_marks_a_player_that_peeks_in_one_phase_and_its_other_half_gets_nothing(
    tmp_path,
):
    name = f"bots:Peeks+only@play+else@{__name__}:Fair"
    write_dataset([name, "random"], 1, tmp_path, 0, Rules(), False)
    players = json.loads((tmp_path / "dataset.json").read_bytes())["players"]
    assert [each["all_seeing"] for each in players] == [True, False]
