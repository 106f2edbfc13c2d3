"""Players that think in whole moves, such as "H9 H9", made to answer pick by pick."""

from typing import cast

import numpy as np

from ..arrays import Seen
from ..game.illegal import IllegalMove
from ..game.raw_deal import RawDeal
from ..game.view import View
from ..observation import read_view
from .contracts import Agent, MovesWhole

MOST_TRIES = 5


class NoLegalMove(ValueError):
    """A player has used up its tries."""


class WholeMoves:
    def __init__(self, player: MovesWhole) -> None:
        self.player = player
        self._plan: dict[bytes, int] = {}  # the next pick, by the observation that asks for it

    def start_deal(self, seed: int) -> None:
        self._plan = {}
        if hasattr(self.player, "start_deal"):
            self.player.start_deal(seed)

    def act(self, observation: Seen) -> int:
        deal = RawDeal.of_view(*read_view(observation))
        if not deal.legal_actions():
            raise ValueError("no action is legal: it is not this seat's turn")
        now = _key(deal)
        if now not in self._plan:
            # A batch may have made the move's first picks already, if they were forced.
            deal.drop_picks()
            *first, last = self._ask(View.of(deal, deal.seat))
            self._plan = {}
            for pick in first:
                self._plan[_key(deal)] = pick
                deal.step(pick)
            self._plan[_key(deal)] = last
        action = self._plan.pop(now, None)
        if action is None or not np.asarray(observation["action_mask"])[action]:
            raise NoLegalMove(
                "a move that does not fit the picks already made, or the narrowed mask"
            )
        return action

    def _ask(self, view: View) -> list[int]:
        shown = view
        for _ in range(MOST_TRIES):
            move = self.player.move(shown)
            try:
                return view.spell(move)
            except IllegalMove as error:
                shown = view.refused(f"The move {move!r:.200} was refused: {error}.")
        raise NoLegalMove(f"no legal move in {MOST_TRIES} tries. {shown.refusal}")


def _key(deal: RawDeal) -> bytes:
    return deal.observe(deal.seat)["observation"].tobytes()


def as_agent(player: Agent | MovesWhole) -> Agent:
    """Any player, with `act`."""
    if isinstance(player, MovesWhole) and not isinstance(player, Agent | type):
        return WholeMoves(player)
    return cast(Agent, player)
