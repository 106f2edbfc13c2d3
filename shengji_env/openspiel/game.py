"""The game and its states, as OpenSpiel asks for them."""

from collections import Counter
from collections.abc import Callable

from ..arrays import JsonObject
from ..engine.constants import ACTIONS, CARDS
from ..engine.scoring import MOST_STEPS
from ..envs.playing import replay
from ..game.actions import action_text
from ..game.game import Game
from ..game.notation import CARD_NAMES, RANK_NAMES
from ..game.rules import DEFAULT_RULES, Rules
from ..knowledge.guessing import sample_positions
from . import small_game
from .recall import Choice, Node, Observer

try:
    import pyspiel
except ModuleNotFoundError:
    raise ModuleNotFoundError("this needs OpenSpiel: run `pip install open-spiel`") from None

_NO_DEALER = -1
# OpenSpiel would read the level "2" as a number, so all levels are numbers.
_LEVELS = dict(enumerate(RANK_NAMES, 2))
_PICKS_PER_EVENT = 3  # more than enough, with the passes


def _as_parameters(rules: Rules) -> JsonObject:
    return rules.to_dict() | {"last_level": RANK_NAMES.index(rules.last_level) + min(_LEVELS)}


_PARAMETERS = _as_parameters(DEFAULT_RULES)
_PARAMETERS |= {"level": 2, "dealer": _NO_DEALER, "small": False}


def _game_type(name: str, defaults: JsonObject) -> pyspiel.GameType:
    return pyspiel.GameType(
        short_name=name,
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
        parameter_specification=defaults,
    )


_TYPE = _game_type("python_shengji", _PARAMETERS)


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

    def __reduce__(self) -> tuple[object, ...]:
        """OpenSpiel's own way would restore only the part of it that is in C++."""
        return ShengjiGame, (self.get_parameters(),)

    def new_initial_state(self) -> "ShengjiState":
        return ShengjiState(self)

    def max_chance_nodes_in_history(self) -> int:
        return 1 if self.is_small else self.rules.deck_size

    def make_py_observer(
        self,
        kind: "pyspiel.IIGObservationType | JsonObject | None" = None,
        params: JsonObject | None = None,
    ) -> Observer | None:
        """An observer sees what one seat does. For any other kind, OpenSpiel expects None."""
        if isinstance(kind, dict):  # `make_observer(params)` passes them first
            kind, params = None, kind
        if params:
            raise ValueError("an observer takes no parameters")
        if kind is None:
            return Observer(self.rules, recalls=False)
        is_one_seats = (
            kind.public_info and kind.private_info == pyspiel.PrivateInfoType.SINGLE_PLAYER
        )
        return Observer(self.rules, kind.perfect_recall) if is_one_seats else None


class ShengjiState(pyspiel.State):
    """Chance lays out the deck, card by card. Then each action is a pick that is not forced."""

    def __init__(self, game: ShengjiGame) -> None:
        super().__init__(game)
        self.node = Node()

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
        replay(deal := before.copy(), [action])
        self.node = Node((), deal, (*self.node.choices, Choice.of(before, action)))

    def _after_chance(self, outcome: int) -> Node:
        game, deck = self.get_game(), (*self.node.deck, outcome)
        if not 0 <= outcome < game.max_chance_outcomes():
            raise ValueError(f"chance has no outcome {outcome}")
        if not game.is_small and deck.count(outcome) > game.rules.decks:
            raise ValueError(f"every copy of {CARD_NAMES[outcome]} has been dealt")
        if game.is_small:
            deal = small_game.game_of([*small_game.deals()][outcome])
        elif len(deck) < game.rules.deck_size:
            return Node(deck)
        else:
            cards = [CARD_NAMES[card] for card in deck]
            deal = Game(deck=cards, level=game.level, dealer=game.dealer, rules=game.rules)
        replay(deal, [])
        return Node((), deal)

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
        state = ShengjiState(self.get_game())
        if not len(samples):
            raise ValueError("no deal was found that fits this seat's view")
        state.node = Node((), samples.game(0), self.node.choices_of(player))
        return state

    def __str__(self) -> str:
        return str(self.node.deal or " ".join(CARD_NAMES[card] for card in self.node.deck))


def register() -> None:
    pyspiel.register_game(_TYPE, ShengjiGame)
    # OpenSpiel fills in every default, so a parameter for this could not tell what else was set.
    classic = _PARAMETERS | _as_parameters(Rules.classic())
    pyspiel.register_game(_game_type("python_shengji_classic", classic), ShengjiGame)
