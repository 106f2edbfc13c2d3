"""The computer players on offer. A request picks one by its label, and never names a file."""

import agents
from agents.neural.player import NeuralAgent
from shengji_env import ACTIONS, Game, Rules
from shengji_env.arrays import JsonObject

from .scene import BIDDING

BUILT_IN = ("pretrained", "pretrained+search", "heuristic", "baseline")
OWN_MODEL = "model"


class Bots:
    def __init__(self, model: str | None = None) -> None:
        self.bots: JsonObject = {name: agents.load(name) for name in BUILT_IN}
        if model:
            self.bots = {OWN_MODEL: agents.load(model), **self.bots}
        self.default = next(iter(self.bots))
        self.advisor = self.bots[self.default]
        if not isinstance(self.advisor, NeuralAgent):
            raise ValueError(f"--model takes a model file, not {model}")

    def warm_up(self) -> None:
        """Load every kernel now, so that no move waits for one."""
        game = Game.from_position(
            ["H3 H4 S5", "H5 H6 S6"] * 3, trump="S", rules=self.advisor.model.rules
        )
        for label in self.bots:
            game.copy().play(self.move(label, game))
        Game.draw(0).view(0)

    def untrained_for(self, label: str, rules: Rules) -> bool:
        bot = getattr(self.bots[label], "base", self.bots[label])
        return isinstance(bot, NeuralAgent) and bool(bot.model.rules.differences(rules))

    def move(self, label: str, game: Game) -> str:
        """The same position always gets the same move, so a take-back cannot re-roll a bot."""
        bot, game, made = self.bots[label], game.copy(), len(game.moves)
        if game.phase in BIDDING:
            bot = getattr(bot, "base", bot)  # a search's delay would show who could bid
        while len(game.moves) == made:
            legal, seen = game.legal_actions(), game.observe(game.seat)
            rows = (
                seen["observation"][None],
                seen["action_mask"][None],
                [made * ACTIONS + len(legal)],
            )
            game.step(legal[0] if len(legal) == 1 else bot.act_seeded(*rows)[0])
        return game.moves[-1].text
