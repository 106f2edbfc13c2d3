"""Players that think in whole moves, such as "H9 H9", made to answer pick by pick."""

from collections.abc import Callable
from typing import TypedDict, cast

import numpy as np

from ..arrays import AllSeeingStates, Array, Seen
from ..engine.layout import OBSERVATION_SIZE
from ..game.illegal import IllegalMove
from ..game.notation import row_names
from ..game.raw_deal import RawDeal
from ..game.view import View
from ..observation import block, one_observation, read_view
from .contracts import Agent, MovesWhole

MOST_TRIES = 5


class PlayerFailed(ValueError):
    """A player has no answer. `problem` says what it did, in words that follow its name."""

    def __init__(self, problem: str, name: str = "the player") -> None:
        super().__init__(problem, name)
        self.problem, self.name = problem, name

    def __str__(self) -> str:
        return f"{self.name} {self.problem}"


class Refused(Exception):
    """An answer will not do, and the player may try again."""


class HiddenCards(TypedDict):
    hands: list[list[str]]  # by seat, with any picks
    true_bottom: list[str]


def hidden_cards(state: AllSeeingStates) -> HiddenCards:
    """Name the cards that an all-seeing state adds to an observation."""
    deal = at_start_of_move(state[:OBSERVATION_SIZE])
    hands = np.roll(block(state, "hands")[: deal.seats], deal.seat, 0)
    hands[deal.seat] = deal.own["hand"]
    *named, bottom = (row_names(row, *deal.order) for row in (*hands, block(state, "true_bottom")))
    return {"hands": named, "true_bottom": bottom}


def at_start_of_move(observation: Seen | Array) -> RawDeal:
    """Return what the seat to move knows, with its picks taken back."""
    deal = RawDeal.of_view(*read_view(observation))
    deal.drop_picks()
    return deal


def mark_of(deal: RawDeal) -> bytes:
    """Return bytes that tell this decision from the seat's others."""
    return deal.observe(deal.seat)["observation"].tobytes()


class WholeMoves:
    """An agent that answers in text, and is asked again after a refusal. Subclasses write `ask`."""

    name = "the player"
    moves_whole = True

    def __init__(self) -> None:
        self.refused_answers = 0
        self._plan: dict[bytes, int] = {}  # the next pick, by the observation that asks for it

    def start_deal(self, seed: int) -> None:
        self._plan = {}

    def ask(self, observation: Seen, refusal: str | None) -> int:
        """Return a legal pick, or raise `Refused`."""
        raise NotImplementedError

    def act(self, observation: Seen) -> int:
        if not np.asarray(observation["action_mask"]).any():
            raise ValueError("no action is legal: it is not this seat's turn")
        if (action := self._planned(observation)) is not None:
            return action
        refusal = None
        for _ in range(MOST_TRIES):
            try:
                return self.ask(observation, refusal)
            except Refused as error:
                self.refused_answers, refusal = self.refused_answers + 1, str(error)
        raise PlayerFailed(f"gave no legal move in {MOST_TRIES} tries. {refusal}", self.name)

    def begin(self, move: str, observation: Seen) -> int:
        """Return the next pick of a whole move, and keep the later ones."""
        # A batch may have made the move's first picks already, if they were forced.
        deal, self._plan = at_start_of_move(observation), {}
        try:
            *first, last = View.of(deal, deal.seat).spell(move)
        except IllegalMove as error:
            raise Refused(f"The move {move!r:.200} was refused: {error}.") from None
        for pick in first:
            self._plan[mark_of(deal)] = pick
            deal.step(pick)
        self._plan[mark_of(deal)] = last
        if (action := self._planned(observation)) is None:
            raise Refused(f"The move {move!r:.200} does not fit the picks made, or the mask.")
        return action

    def _planned(self, observation: Seen) -> int | None:
        action = self._plan.pop(one_observation(observation).tobytes(), None)
        return None if action is None or not observation["action_mask"][action] else action


class Wrapped(WholeMoves):
    """A Python object with `move`, as an agent."""

    def __init__(self, player: MovesWhole) -> None:
        super().__init__()
        self.player, self.wants_state = player, getattr(player, "wants_state", False)

    def start_deal(self, seed: int) -> None:
        super().start_deal(seed)
        if hasattr(self.player, "start_deal"):
            self.player.start_deal(seed)

    def ask(self, observation: Seen, refusal: str | None) -> int:
        deal = at_start_of_move(observation)
        view, move = View.of(deal, deal.seat), cast(Callable[..., str], self.player.move)
        hidden = [hidden_cards(observation["state"])] if self.wants_state else []
        return self.begin(move(view.refused(refusal) if refusal else view, *hidden), observation)


def as_agent(player: Agent | MovesWhole) -> Agent:
    """Any player, with `act`."""
    if isinstance(player, MovesWhole) and not isinstance(player, Agent | type):
        return Wrapped(player)
    return cast(Agent, player)
