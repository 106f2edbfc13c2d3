"""Information-set Monte Carlo tree search over one's own picks, with a model's priors and values."""

import numpy as np

import agents
from shengji_env import ACTIONS, Positions, block
from shengji_env.knowledge.guessing import sample_positions

WAVES, DEALS, DEPTH, EXPLORATION, MODEL = 4, 16, 2, 0.5, agents.load("pretrained")


def simulate(deals: Positions, me: int, tree: dict[bytes, np.ndarray], depth: int) -> np.ndarray:
    """A node stands for what we would see, and has each action's visits and total gain."""
    values, live = MODEL.values(deals)[:, me], np.flatnonzero(~deals.over)
    if depth and len(deals := deals.take(live)):
        views, actions = deals.observe()["observation"], []
        nodes = [tree.setdefault(view.tobytes(), np.zeros((2, ACTIONS))) for view in views]
        for (visits, gains), prior in zip(nodes, MODEL.probabilities(deals), strict=True):
            scores = (gains + EXPLORATION * prior * np.sqrt(1 + visits.sum())) / (1 + visits)
            actions.append(np.where(prior > 0.01 * prior.max(), scores, -np.inf).argmax())
            visits[actions[-1]] += 1
        ahead = deals.after(actions).played_by(MODEL.compiled_mover(), until=[me] * len(live))
        found = simulate(ahead, me, tree, depth - 1)
        for node, action, gain in zip(nodes, actions, found - values[live], strict=True):
            node[1, action] += gain
        values[live] = found
    return values


class Bot:
    def act(self, seen: dict[str, np.ndarray]) -> int:
        root = np.outer([0.5, 0], seen["action_mask"])
        tree = {seen["observation"].tobytes(): root}
        for deals in (sample_positions(seen, DEALS, seed=wave) for wave in range(WAVES)):
            simulate(deals, int(block(seen["observation"], "seat").argmax()), tree, DEPTH)
        return int(root[0].argmax())
