"""One deal, the readable way."""

import copy as shallow
import dataclasses
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..engine import single
from ..engine.cards import SLOT_OF
from ..engine.constants import BOTTOM_SIZE, DECK_SIZE, DECKS, FINISH, NO_TRUMP, NOBODY, PASS, SEATS
from ..engine.dealing import DRAWN, draw_setting, shuffle_deck
from ..engine.history import LOG, replay_log
from ..engine.layout import ALL_SEEING, STATE_SIZE
from ..files import PathLike
from . import starts
from .illegal import IllegalMove, explain_action
from .notation import (
    CARD_NAMES,
    RANK_NAMES,
    SUIT_NAMES,
    Cards,
    action_text,
    parse_action,
    parse_calls,
    parse_cards,
    parse_rank,
    seat_number,
    seed_number,
    sorted_names,
    whole_number,
)
from .raw_deal import RawDeal
from .records import DealRecord, DeckStart, HandsStart, Record, RecordError
from .rules import DEFAULT_RULES, Rules, checked_rules
from .spelling import spell
from .view import View

RANDOM = "random"


class Move(NamedTuple):
    seat: int
    phase: str
    text: str  # as it was tried: all of a failed throw
    actions: tuple[int, ...]


class Trick(NamedTuple):
    leader: int
    plays: list[list[str]]  # the leader's first
    winner: int
    points: int


@dataclasses.dataclass(frozen=True)
class Result:
    opponent_points: int
    dealer_side: list[int]
    dealer_won: bool
    level_gains: list[int]
    next_dealer: int
    rewards: list[float]
    points: list[int]  # by seat, the bottom's included
    multiplier: int
    match_winners: list[int]  # the seats that this deal takes past the last level


def _text(cards: Cards) -> str:
    return " ".join(CARD_NAMES[card] for card in parse_cards(cards))


def drawn_or_fixed(level: str, dealer: int | str | None) -> tuple[int, int]:
    """The engine's codes for a level and a dealer, either of which may be "random"."""
    level_code = DRAWN if level == RANDOM else parse_rank(level)
    if dealer is None or dealer == RANDOM:
        return level_code, NOBODY if dealer is None else DRAWN
    return level_code, seat_number(dealer, "dealer")


class Game:
    """A deal, from the first packet to the result. It is the referee, and sees every card.

    >>> game = Game(seed=7)
    >>> game.play("pass")
    >>> game.phase
    'bid'
    """

    def __init__(
        self,
        seed: int | None = None,
        *,
        deck: Cards | None = None,
        level: str = "2",
        dealer: int | None = None,
        first: int = 0,
        levels: Sequence[str] | None = None,
        rules: Rules = DEFAULT_RULES,
    ) -> None:
        if deck is None:
            cards = np.empty(DECK_SIZE, np.int8)
            shuffle_deck(seed_number(seed), cards)
            deck = [CARD_NAMES[card] for card in cards.tolist()]
        start = DeckStart(
            level=RANK_NAMES[parse_rank(level)],
            levels=" ".join(RANK_NAMES[parse_rank(each)] for each in levels or [level] * SEATS),
            dealer=None if dealer is None else seat_number(dealer, "dealer"),
            first=seat_number(first, "first"),
            deck=_text(deck),
        )
        self._begin(start, starts.from_deck(start, checked_rules(rules)))

    def _begin(self, start: DeckStart | HandsStart | None, position: RawDeal) -> "Game":
        self._start, self._origin, self._raw = start, bytes(position.memory), position
        self._moves: list[Move] = []
        self._tricks: list[Trick] = []
        self._picks: list[int] = []
        return self

    @classmethod
    def draw(
        cls,
        seed: int | None = None,
        *,
        level: str = RANDOM,
        dealer: int | str | None = RANDOM,
        first: int | str = RANDOM,
        deck: Cards | None = None,
        rules: Rules = DEFAULT_RULES,
    ) -> "Game":
        """The deal that the environments and the arena play for a seed: it draws what is "random"."""
        seed = seed_number(seed)
        first_code = DRAWN if first == RANDOM else seat_number(first, "first")
        last_level = parse_rank(checked_rules(rules).last_level)
        rank, seat, first = draw_setting(
            seed, last_level, *drawn_or_fixed(level, dealer), first_code
        )
        dealer = None if seat == NOBODY else seat
        return cls(seed, deck=deck, level=RANK_NAMES[rank], dealer=dealer, first=first, rules=rules)

    @classmethod
    def from_position(
        cls,
        hands: Sequence[Cards],
        *,
        bottom: Cards = "",
        level: str = "2",
        trump: str | None = None,
        dealer: int = 0,
        calls: Cards = "",
        burier: int | None = None,
        leader: int | None = None,
        rules: Rules = DEFAULT_RULES,
    ) -> "Game":
        """Six equal hands at the start of a trick. Cards left out are out of the game."""
        start = HandsStart(
            level=RANK_NAMES[parse_rank(level)],
            trump=None if trump is None else str(trump),
            dealer=seat_number(dealer, "dealer"),
            burier=seat_number(dealer if burier is None else burier, "burier"),
            leader=seat_number(dealer if leader is None else leader, "leader"),
            calls=" ".join(f"{CARD_NAMES[card]}#{nth}" for card, nth in parse_calls(calls)),
            hands=[_text(hand) for hand in ([hands] if isinstance(hands, str) else hands)],
            bottom=_text(bottom),
        )
        return cls.__new__(cls)._begin(start, starts.from_hands(start, checked_rules(rules)))

    @classmethod
    def from_observation(
        cls,
        observation: Mapping[str, Any],
        hands: Sequence[Cards],
        bottom: Cards = "",
        undealt: Cards = "",
    ) -> "Game":
        """Play on from what the seat to move knows, and a guess at the rest.

        Its own entry in `hands` is not read, nor a bottom that it knows. `undealt` is in dealing
        order, without the bottom. The new game has no earlier moves, and cannot be saved.
        """
        position = starts.from_view(observation["observation"], hands, bottom, undealt)
        return cls.__new__(cls)._begin(None, position)

    @property
    def rules(self) -> Rules:
        return Rules.decode(self._raw.table["rules"].tolist())

    @property
    def phase(self) -> str:
        return self._raw.phase

    @property
    def seat(self) -> int:
        """The seat to move; once the deal is over, the last trick's winner."""
        return self._raw.seat

    @property
    def dealer(self) -> int | None:
        dealer = int(self._raw.table["dealer"])
        return None if dealer == NOBODY else dealer

    @property
    def trump(self) -> str | None:
        trump = self._raw.table["trump"]
        return None if trump == NO_TRUMP else SUIT_NAMES[trump]

    @property
    def level(self) -> str:
        return RANK_NAMES[self._raw.table["level"]]

    @property
    def bottom(self) -> list[str]:
        """Empty while a seat holds it to bury."""
        state = self._raw.state
        if self.phase == "bid":
            return sorted_names(state["deck"][-BOTTOM_SIZE:].tolist(), *self._raw.order)
        return self._raw.names(state["bottom"])

    @property
    def undealt(self) -> list[str]:
        """The cards still to be dealt, in order, without the bottom."""
        state = self._raw.state
        left = state["deck"][state["dealt"] : -BOTTOM_SIZE] if self.phase == "bid" else ()
        return [CARD_NAMES[card] for card in left]

    def hand(self, seat: int) -> list[str]:
        own = self._raw.state["seats"][seat_number(seat)]
        return self._raw.names(own["hand"] + own["picks"])

    @property
    def moves(self) -> list[Move]:
        """Every finished move, private passes and buries included."""
        return list(self._moves)

    @property
    def tricks(self) -> list[Trick]:
        return [
            trick._replace(plays=[list(play) for play in trick.plays]) for trick in self._tricks
        ]

    @property
    def result(self) -> Result | None:
        if self.phase != "over":
            return None
        table, result = self._raw.table, self._raw.state["result"]
        return Result(
            opponent_points=int(result["opponent_points"]),
            dealer_side=table["dealer_side"].nonzero()[0].tolist(),
            dealer_won=bool(result["dealer_won"]),
            level_gains=result["level_gains"].tolist(),
            next_dealer=int(result["next_dealer"]),
            rewards=result["rewards"].tolist(),
            points=result["points"].tolist(),
            multiplier=int(table["multiplier"]),
            match_winners=result["won_match"].nonzero()[0].tolist(),
        )

    def legal_actions(self) -> list[int]:
        return self._raw.legal_actions()

    def step(self, action: int) -> None:
        """Make one pick."""
        if isinstance(action, np.ndarray) and action.shape == ():
            action = action.item()
        if (
            isinstance(action, bool)
            or not isinstance(action, int | np.integer)
            or not 0 <= action <= PASS
        ):
            raise IllegalMove("bad_action", detail=f"{action!r:.40}")
        if not self._raw.mask(self.seat)[action]:
            raise explain_action(self._raw, int(action))
        self._apply(int(action))

    def play(self, move: Cards) -> None:
        """Make a whole move, in place of any unfinished picks."""
        actions = spell(self._raw, move)
        single.drop_picks(self._raw.states)
        self._picks = []
        for action in actions:
            self._apply(action)

    def is_legal(self, move: Cards) -> bool:
        try:
            spell(self._raw, move)
        except IllegalMove:
            return False
        return True

    def _apply(self, action: int) -> None:
        position = self._raw
        table, seat, phase = position.table, position.seat, position.phase
        last_to_play = table["plays"] == SEATS - 1
        if last_to_play:
            leader, trick, points = (
                int(table["leader"]),
                table["trick"].copy(),
                table["points"].sum(),
            )
            trick[seat] = position.own["picks"]
        self._picks.append(action)
        if not position.step(action):
            return
        picks, self._picks = tuple(self._picks), []
        if phase in ("bury", "play"):
            cards = [
                each // DECKS for each in picks if each != FINISH for _ in range(each % DECKS + 1)
            ]
            text = " ".join(sorted_names(cards, *position.order))
        else:
            text = " ".join(action_text(each, phase) for each in picks)
        self._moves.append(Move(seat, phase, text, picks))
        if last_to_play:
            trick[seat, SLOT_OF[position.order][action // DECKS]] += action % DECKS + 1
            plays = [position.names(trick[(leader + turn) % SEATS]) for turn in range(SEATS)]
            self._tricks.append(
                Trick(leader, plays, position.seat, int(table["points"].sum() - points))
            )

    def observe(self, seat: int, history: bool = False) -> dict[str, Any]:
        return self._raw.observe(seat_number(seat), self._log() if history else None)

    def _log(self) -> Any:
        logs = np.zeros(1, LOG)
        actions = np.array([action for move in self._moves for action in move.actions], np.int64)
        replay_log(RawDeal(self._origin).states, actions, logs, isinstance(self._start, DeckStart))
        return logs

    def view(self, seat: int) -> View:
        states = self._raw.states
        return View.from_records(states["table"], states["seats"][:, seat_number(seat)])

    def state(self) -> Any:
        """The all-seeing array, for a critic: the mover's observation, every hand and the bottom."""
        state = np.empty(STATE_SIZE, np.int8)
        single.observe_all(self._raw.states, np.zeros(1, np.int64), state.view(ALL_SEEING))
        return state

    def copy(self) -> "Game":
        game = self.__class__.__new__(self.__class__)
        game.__dict__ = {name: shallow.copy(value) for name, value in self.__dict__.items()}
        return game

    __copy__ = copy

    def rewound(self, moves: int) -> "Game":
        """A new game, as this one stood after its first `moves` moves."""
        game = self.__class__.__new__(self.__class__)._begin(self._start, RawDeal(self._origin))
        for move in self._moves[: whole_number(moves, "moves", 0, len(self._moves))]:
            for action in move.actions:
                game._apply(action)
        return game

    def deal_record(self) -> DealRecord:
        if self._start is None:
            raise RecordError("a game rebuilt from an observation has no record")
        return DealRecord(
            start=self._start if isinstance(self._start, DeckStart) else None,
            position=self._start if isinstance(self._start, HandsStart) else None,
            moves=[move.text for move in self._moves],
            picks=[action_text(action, self.phase) for action in self._picks],
        )

    def to_record(self, notes: Mapping[str, Any] | None = None) -> Record:
        return Record(
            kind="deal",
            rules=self.rules.to_dict(),
            notes=dict(notes or {}),
            deals=[self.deal_record()],
        )

    def save(self, path: PathLike, notes: Mapping[str, Any] | None = None) -> None:
        self.to_record(notes).save(path)

    @classmethod
    def load(cls, path: PathLike) -> "Game":
        return cls.from_record(Record.load(path))

    @classmethod
    def from_record(cls, record: Record) -> "Game":
        if record.kind != "deal" or len(record.deals) != 1:
            raise RecordError("this record is not of one deal: open a match with Match.load")
        return cls.from_deal_record(record.deals[0], record.rules)

    @classmethod
    def from_deal_record(cls, deal: DealRecord, house_rules: Mapping[str, Any]) -> "Game":
        game, place = cls.__new__(cls), "the rules"
        try:
            rules, place = Rules.from_dict(house_rules), "the start"
            if deal.start and not deal.position:
                game._begin(deal.start, starts.from_deck(deal.start, rules))
            elif deal.position and not deal.start:
                game._begin(deal.position, starts.from_hands(deal.position, rules))
            else:
                raise ValueError('a deal has either "start" or "position"')
            for number, move in enumerate(deal.moves, 1):
                place = f"move {number} ({move!r:.60})"
                game.play(move)
            place = f"unfinished move {len(deal.moves) + 1}"
            for pick in deal.picks:
                game.step(parse_action(pick, game.phase))
        except ValueError as error:
            raise RecordError(f"{place}: {error}") from None
        return game
