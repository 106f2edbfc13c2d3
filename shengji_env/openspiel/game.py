"""The game and its states, as OpenSpiel asks for them."""

import dataclasses
from collections import Counter
from collections.abc import Callable

import numpy as np

from ..arrays import Floats, JsonObject
from ..engine.constants import ACTIONS, CARDS
from ..engine.layout import OBSERVATION_SIZE
from ..engine.scoring import MOST_STEPS
from ..envs.playing import replay
from ..game.actions import action_text
from ..game.game import Game
from ..game.notation import CARD_NAMES, RANK_NAMES
from ..game.rules import DEFAULT_RULES, Rules
from ..knowledge.guessing import sample_positions
from ..observation import history_shape
from . import small_game

try:
    import pyspiel
except ModuleNotFoundError:
    raise ModuleNotFoundError("this needs OpenSpiel: run `pip install open-spiel`") from None

_NO_DEALER = -1
# OpenSpiel would read the level "2" as a number, so all levels are numbers.
_LEVELS = dict(enumerate(RANK_NAMES, 2))
_PARAMETERS: JsonObject = DEFAULT_RULES.to_dict() | {"last_level": max(_LEVELS), "level": 2}
_PARAMETERS |= {"dealer": _NO_DEALER, "small": False}
# A seat's history has none of these, so a resampled deal would not either.
_UNTOLD = ("dealer", "bottom", "reveal")
_PICKS_PER_EVENT = 3  # more than enough, with the passes

_TYPE = pyspiel.GameType(
    short_name="python_shengji",
    long_name="Python Shengji",
    dynamics=pyspiel.GameType.Dynamics.SEQUENTIAL,
    chance_mode=pyspiel.GameType.ChanceMode.EXPLICIT_STOCHASTIC,
    information=pyspiel.GameType.Information.IMPERFECT_INFORMATION,
    utility=pyspiel.GameType.Utility.ZERO_SUM,
    reward_model=pyspiel.GameType.RewardModel.TERMINAL,
    max_num_players=6,
    min_num_players=4,
    provides_information_state_string=True,
    provides_information_state_tensor=True,
    provides_observation_string=True,
    provides_observation_tensor=True,
    parameter_specification=_PARAMETERS,
)


class ShengjiGame(pyspiel.Game):
    def __init__(self, params: JsonObject | None = None) -> None:
        given = _PARAMETERS | (params or {})
        if not {given["level"], given["last_level"]} <= _LEVELS.keys():
            raise ValueError("a level is a number from 2 to 14, which is the ace")
        self.is_small, self.level = given["small"], _LEVELS[given["level"]]
        self.dealer = None if given["dealer"] == _NO_DEALER else given["dealer"]
        if self.is_small and given != _PARAMETERS | {"small": True}:
            raise ValueError("the small game takes no other parameter")
        named = {name: given[name] for name in DEFAULT_RULES.to_dict()}
        named["last_level"] = _LEVELS[given["last_level"]]
        self.rules = rules = small_game.RULES if self.is_small else Rules.from_dict(named)
        Game(0, level=self.level, dealer=self.dealer, rules=rules)  # it names a bad parameter
        most = 2 * MOST_STEPS * (rules.seats - 1) / rules.seats
        info = pyspiel.GameInfo(
            num_distinct_actions=ACTIONS,
            max_chance_outcomes=len(small_game.deals()) if self.is_small else CARDS,
            num_players=rules.seats,
            min_utility=-most,
            max_utility=most,
            utility_sum=0.0,
            max_game_length=_PICKS_PER_EVENT * rules.history_rows,
        )
        super().__init__(_TYPE, info, params or {})

    def new_initial_state(self) -> "ShengjiState":
        return ShengjiState(self)

    def max_chance_nodes_in_history(self) -> int:
        return 1 if self.is_small else self.rules.deck_size

    def make_py_observer(
        self, kind: "pyspiel.IIGObservationType | None" = None, params: JsonObject | None = None
    ) -> "_Observer":
        is_one_seats = kind is None or (
            kind.public_info and kind.private_info == pyspiel.PrivateInfoType.SINGLE_PLAYER
        )
        if params or not is_one_seats:
            raise ValueError("an observer sees what one seat does, and takes no parameters")
        return _Observer(self.rules, recalls=kind is not None and kind.perfect_recall)


@dataclasses.dataclass(frozen=True)
class _Node:
    """Nothing changes one, so OpenSpiel's many clones may share it."""

    deck: tuple[int, ...] = ()
    deal: Game | None = None  # once chance has dealt it
    choices: tuple[tuple[int, str], ...] = ()  # each seat's own, with what it held at the time

    def __deepcopy__(self, memo: object) -> "_Node":
        return self


class ShengjiState(pyspiel.State):
    """Chance lays out the deck, card by card. Then each action is a pick that is not forced."""

    def __init__(self, game: ShengjiGame) -> None:
        super().__init__(game)
        self.node = _Node()

    @property
    def deal(self) -> Game | None:
        """A copy of the deal as a `Game`, or None at a chance node."""
        return self.node.deal and self.node.deal.copy()

    def current_player(self) -> int:
        if (deal := self.node.deal) is None:
            return pyspiel.PlayerId.CHANCE
        return pyspiel.PlayerId.TERMINAL if deal.phase == "over" else deal.seat

    def is_terminal(self) -> bool:
        return self.node.deal is not None and self.node.deal.phase == "over"

    def chance_outcomes(self) -> list[tuple[int, float]]:
        game = self.get_game()
        if game.is_small:
            return [*enumerate(small_game.deals().values())]
        left = Counter(dict.fromkeys(range(CARDS), game.rules.decks)) - Counter(self.node.deck)
        total = left.total()
        return [(card, copies / total) for card, copies in left.items()]

    def _legal_actions(self, player: int) -> list[int]:
        return self.node.deal.legal_actions() if self.node.deal else []

    def _apply_action(self, action: int) -> None:
        if (before := self.node.deal) is None:
            self.node = self._after_chance(action)
            return
        choice = str(action)  # the play's events say when it was made, and with what hand
        if before.phase != "play":
            hand = " ".join(before.hand(before.seat))
            choice = f"{len(_told(before, before.seat))} [{hand}] {action}"
        replay(deal := before.copy(), [action])
        self.node = _Node((), deal, (*self.node.choices, (before.seat, choice)))

    def _after_chance(self, outcome: int) -> _Node:
        game, deck = self.get_game(), (*self.node.deck, outcome)
        if game.is_small:
            deal = small_game.game_of([*small_game.deals()][outcome])
        elif len(deck) < game.rules.deck_size:
            return _Node(deck)
        else:
            cards = [CARD_NAMES[card] for card in deck]
            deal = Game(deck=cards, level=game.level, dealer=game.dealer, rules=game.rules)
        replay(deal, [])
        return _Node((), deal)

    def _action_to_string(self, player: int, action: int) -> str:
        if player != pyspiel.PlayerId.CHANCE:
            return action_text(action, self.node.deal.phase if self.node.deal else "play")
        return f"deal {action}" if self.get_game().is_small else CARD_NAMES[action]

    def returns(self) -> list[float]:
        seats, result = self.num_players(), self.node.deal and self.node.deal.result
        # Rounded to their exact values, since OpenSpiel checks their sum closely.
        return [round(each * seats) / seats for each in result.rewards] if result else [0.0] * seats

    def resample_from_infostate(self, player: int, sampler: Callable[[], float]) -> "ShengjiState":
        """Return a deal that the seat to move cannot tell from this. It has no `history()`."""
        if self.node.deal is None or player != self.current_player():
            raise ValueError("only the seat to move can resample a deal")
        samples = sample_positions(self.node.deal.observe(player, True), 1, int(sampler() * 2**53))
        state, own = ShengjiState(self.get_game()), (x for x in self.node.choices if x[0] == player)
        if not len(samples):
            raise ValueError("no deal was found that fits this seat's view")
        state.node = _Node((), samples.game(0), tuple(own))
        return state

    def __str__(self) -> str:
        return str(self.node.deal or " ".join(CARD_NAMES[card] for card in self.node.deck))


def _told(deal: Game, seat: int) -> list[str]:
    return [
        f"{event.seat} {event.kind} {' '.join(event.cards)}".rstrip()
        for event in deal.events_seen_by(seat)
        if event.kind not in _UNTOLD and (event.cards or event.kind != "bury")
    ]


class _Observer:
    """Its tensor is the seat's observation; and if it `recalls`, then its history."""

    def __init__(self, rules: Rules, recalls: bool) -> None:
        self._recalls, shape = recalls, history_shape(rules)
        self.tensor = np.zeros(OBSERVATION_SIZE + recalls * shape[0] * shape[1], np.float32)
        self.dict: dict[str, Floats] = {"observation": self.tensor[:OBSERVATION_SIZE]}
        if recalls:
            self.dict["history"] = self.tensor[OBSERVATION_SIZE:].reshape(shape)

    def set_from(self, state: ShengjiState, player: int) -> None:
        self.tensor[:] = 0
        if deal := state.node.deal:
            seen = deal.observe(player, self._recalls)
            self.dict["observation"][:] = seen["observation"]
            if self._recalls:
                self.dict["history"][:] = seen["history"]

    def string_from(self, state: ShengjiState, player: int) -> str:
        if (deal := state.node.deal) is None:
            return f"seat {player}"
        if not self._recalls:
            return str(deal.view(player))
        return "\n".join(
            [
                f"seat {player}, {deal.phase}, dealer {deal.dealer}: {' '.join(deal.hand(player))}",
                ", ".join(_told(deal, player)),
                ", ".join(choice for seat, choice in state.node.choices if seat == player),
            ]
        )


def register() -> None:
    pyspiel.register_game(_TYPE, ShengjiGame)
