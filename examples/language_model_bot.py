"""A language model as a player: `python -m agents.arena examples.language_model_bot:Bot --deals 20`.

Replace `complete` with a call to your model. The stand-in reads only the prompt, as a model would.
"""

import random
import re

from shengji_env import View

INSTRUCTIONS = "You play Shengji. Answer with your move alone, such as: H9 H9\n\n"


class Bot:
    def move(self, view: View) -> str:
        # After a refusal it is asked again, and the view's text then gives the reason.
        return complete(INSTRUCTIONS + str(view))


def complete(prompt: str) -> str:
    suits = {
        suit: cards.split() for suit, cards in re.findall(r"^  (trump|[DCHS]) +(.*)", prompt, re.M)
    }
    hand = [card for cards in reversed(suits.values()) for card in cards]
    if "or pass" in prompt:
        return "pass"
    if calls := re.search(r"make (one|two) call", prompt):
        cards = random.sample(sorted(set(hand)), 1 if calls[1] == "one" else 2)
        return " ".join(f"{card}#1" for card in cards)
    if bury := re.search(r"bury (\d+)", prompt):
        return " ".join(hand[: int(bury[1])])
    if follow := re.search(r"follow with (\d+) cards?, in (\w+)", prompt):
        owed = re.search(r"refused: you hold the \w+ (.*) and must play", prompt)
        first = owed[1].split() if owed else []
        in_suit = sorted(
            suits.get(follow[2], []), key=lambda card: (card not in first, hand.count(card) != 2)
        )
        return " ".join(
            [*in_suit, *(card for card in hand if card not in in_suit)][: int(follow[1])]
        )
    return hand[-1]
