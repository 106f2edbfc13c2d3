"""A bot of your own: `python -m agents.arena examples.my_bot:MyBot --against random`."""

from shengji_env import PASS, View, split_action
from shengji_env.arrays import Seen


class MyBot:
    def act(self, observation: Seen) -> int:
        view = View.from_observation(observation)
        if view.phase == "play" and PASS in view.legal_actions:
            return PASS  # finish the lead: never throw
        # Lead high, and fight for a trick that holds points; otherwise give up the least.
        at_stake = any(view.points_of(card) for play in view.trick for card in play.cards)
        high = view.phase != "bury" and (at_stake or not view.trick)

        def appeal(action: int) -> float:
            card, copies = split_action(action)
            strength, is_trump = view.strength_of(card), view.suit_of(card) == "trump"
            whole_group = copies == view.hand.count(card)
            value = strength + 3 * copies if high else -strength - view.points_of(card)
            return value + 5 * whole_group + (10 if at_stake else -10) * is_trump

        return max((action for action in view.legal_actions if action != PASS), key=appeal)
