"""`pretrained`, but in the play it sees every hand, and tries its likeliest picks on the real deal.

python -m agents.arena examples.peeking_bot:Bot --against pretrained
"""

import numpy as np
from numpy.typing import NDArray

import agents
from shengji_env import CARD_NAMES, Game, Positions, View, block, slot_actions

MODEL, PICKS_TRIED = agents.load("pretrained"), 5


class Bot:
    wants_state = True

    def act(self, observation: dict[str, NDArray[np.int8]]) -> int:
        view, state = View.from_observation(observation), observation["state"]
        if view.phase != "play":
            return MODEL.act(observation)
        names = np.array(CARD_NAMES)[slot_actions(state)[:-1:4] // 4]  # of the card in each slot
        rows = np.roll(block(state, "hands")[: view.rules.seats], view.seat, 0)
        *hands, bottom = (" ".join(names.repeat(x)) for x in (*rows, block(state, "true_bottom")))
        real = Positions.of([Game.from_observation(observation, hands, bottom)])
        chances = MODEL.probabilities(real)[0]
        picks = [pick for pick in np.argsort(-chances)[:PICKS_TRIED] if chances[pick] > 1e-4]
        values = MODEL.values(real.take([0] * len(picks)).after(picks))
        return int(picks[values[:, view.seat].argmax()])
