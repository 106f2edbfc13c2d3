"""A bot of your own: `python -m agents.arena examples.my_bot:MyBot --against random`."""

from typing import Any

from shengji_env import PASS, View, split_action


class MyBot:
    def act(self, observation: dict[str, Any]) -> int:
        view = View.from_observation(observation)
        if PASS in view.legal_actions:  # never bid, and never throw
            return PASS
        led = view.suit_of(view.trick[0].cards[0]) if view.trick else None

        def appeal(action: int) -> float:
            card, copies = split_action(action)
            high = view.phase == "call" or (
                view.phase == "play" and led in (None, view.suit_of(card))
            )
            return (
                view.strength_of(card) * (1 if high else -1)
                - 20 * (view.suit_of(card) == "trump")
                + copies * (copies == view.hand.count(card))
            )

        return max(view.legal_actions, key=appeal)
