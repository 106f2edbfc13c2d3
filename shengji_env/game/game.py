"""One deal, the readable way."""

import dataclasses
import warnings
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, overload

import numpy as np

from ..arrays import AllSeeingStates, ArrayLike, JsonObject, Records, Seen, as_scalar, whole_number
from ..engine import single
from ..engine.constants import (
    NO_TRUMP,
    NOBODY,
    NOTHING,
    PASS,
)
from ..engine.dealing import DRAWN, draw_setting, shuffle_deck
from ..engine.layout import ALL_SEEING, STATE_SIZE
from ..files import PathLike
from ..seeds import seed_number
from . import starts
from .actions import action_text, make_action
from .display.facts import Scene
from .display.text import scene_text
from .display.transcript import transcript
from .events import Event, Trick, plays_before_log, read_events, seen_by, tricks_in
from .illegal import IllegalMove, explain_action
from .moves import Move, finished_moves, log_picks_held, unfinished_picks
from .notation import CARD_NAMES, RANK_NAMES, SUIT_NAMES, Cards, seat_number, sorted_names
from .raw_deal import RawDeal
from .reading import parse_calls, parse_cards, parse_pick, parse_rank, parse_trump
from .records import DealRecord, DeckStart, HandsStart, Record, RecordError
from .result import Result
from .rules import DEFAULT_RULES, Rules, RulesLike, as_rules
from .seat_lines import SeenMove
from .seat_record import SeatRecord
from .seat_writing import seen_moves
from .spelling import is_legal, make_move, play_written
from .starts import RANDOM
from .stream import log_from
from .view import View

if TYPE_CHECKING:
    from PIL.Image import Image

_FORGETS = (
    "from_position knows nothing of the bids, or of what earlier tricks proved, so a model may "
    "play otherwise than in the real deal: for that, use View.from_record"
)
_NO_EVENTS = (
    "this deal's earlier {} are not known, since it came without a history. To keep them, pass "
    "history=True to the BatchEnv, or to the `observe` that the deal was rebuilt from"
)
_NO_MOVES = (
    "this deal's earlier moves are not known. Only a Game that was played from its start, or a "
    "BatchEnv with history=True, keeps them. `last_move` is the latest that was made here"
)


def _text(cards: list[int]) -> str:
    return " ".join([CARD_NAMES[card] for card in cards])


def _texts(by_seat: Sequence[Cards], what: str, seats: int) -> list[str]:
    return [_text(cards) for cards in starts.lists_by_seat(by_seat, what, seats)]


def _reaching(rules: Rules, deal: DealRecord) -> Rules:
    """A stored deal may start above its `last_level`. That rule then gives way, so that it opens."""
    levels = [deal.position.level] if deal.position else []
    if deal.start:
        levels = [deal.start.level, *deal.start.levels.replace(",", " ").split()]
    highest = max(map(parse_rank, [rules.last_level, *levels]))
    return dataclasses.replace(rules, last_level=RANK_NAMES[highest])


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
        rules: RulesLike = DEFAULT_RULES,
    ) -> None:
        rules = as_rules(rules)
        if deck is None:
            shuffled = np.empty(rules.deck_size, np.int8)
            shuffle_deck(seed_number(seed), shuffled)
            cards = shuffled.tolist()
        else:
            cards = parse_cards(deck)
        seats, levels = rules.seats, () if levels is None else levels
        levels = [RANK_NAMES[parse_rank(each)] for each in [*levels] or [level] * seats]
        starts.check_levels([level, *levels], dealer, rules)
        start = DeckStart(
            level=RANK_NAMES[parse_rank(level)],
            levels=" ".join(levels),
            dealer=None if dealer is None else seat_number(dealer, seats, "dealer"),
            first=seat_number(first, seats, "first"),
            deck=_text(cards),
        )
        self._begin(start, starts.from_deck(start, rules))

    def _begin(
        self, start: DeckStart | HandsStart | None, raw: RawDeal, has_history: bool = True
    ) -> "Game":
        self._start, self._origin, self._raw = start, raw.copy(), raw
        self.has_history = has_history  # whether its log has every event since the deal began
        # Both are read from the log when they are wanted, and kept with how far it had come.
        self._known_moves: tuple[Move, ...] = ()
        self._known_events: tuple[int, list[Event]] = NOTHING, []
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
        rules: RulesLike = DEFAULT_RULES,
    ) -> "Game":
        """The deal that the environments and the arena play for a seed: it draws what is "random"."""
        rules = as_rules(rules)
        seed, seats = seed_number(seed), rules.seats
        first_code = DRAWN if first == RANDOM else seat_number(first, seats, "first")
        last_level = parse_rank(rules.last_level)
        rank, seat, first = draw_setting(
            seed, seats, last_level, *starts.drawn_or_fixed(level, dealer, rules), first_code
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
        points: Sequence[int] = (),
        friends: Sequence[int] = (),
        played: Sequence[Cards] = (),
        rules: RulesLike = DEFAULT_RULES,
    ) -> "Game":
        """Equal hands at the start of a trick. Cards left out are out of the game.

        `points` and `played` are by seat. `friends` are the seats known to have joined the dealer.
        It cannot know the bids and swaps, the voids and missing pairs that earlier tricks proved,
        or who gave points to whom. Players read all of those: a seat's record keeps them.
        """
        if len(played):
            warnings.warn(_FORGETS, stacklevel=2)
        starts.check_levels([level], dealer, rules := as_rules(rules))
        trump_code, seats = parse_trump(trump), rules.seats
        start = HandsStart(
            level=RANK_NAMES[parse_rank(level)],
            trump=None if trump_code == NO_TRUMP else SUIT_NAMES[trump_code],
            dealer=seat_number(dealer, seats, "dealer"),
            burier=seat_number(dealer if burier is None else burier, seats, "burier"),
            leader=seat_number(dealer if leader is None else leader, seats, "leader"),
            calls=" ".join(f"{CARD_NAMES[card]}#{nth}" for card, nth in parse_calls(calls)),
            hands=_texts(hands, "hands", seats),
            bottom=_text(parse_cards(bottom)),
            points=[whole_number(each, "points", 0, rules.all_points) for each in points],
            friends=[seat_number(each, seats, "a friend") for each in friends],
            played=_texts(played, "played", seats) if len(played) else [],
        )
        return cls.__new__(cls)._begin(start, starts.from_hands(start, rules))

    @classmethod
    def from_observation(
        cls,
        observation: Mapping[str, object] | ArrayLike,
        hands: Sequence[Cards],
        bottom: Cards = "",
        undealt: Cards = "",
    ) -> "Game":
        """Play on from what the seat to move knows, and a guess at the rest.

        Its own entry in `hands` is not read, nor a bottom that it knows. `undealt` is in dealing
        order, without the bottom. The new game knows the earlier events only if the observation
        has a history, and cannot be saved.
        """
        raw, log = starts.from_view(observation, hands, bottom, undealt), log_from(observation)
        return cls.from_state(raw.states, log)

    @classmethod
    def from_state(cls, states: Records, logs: Records | None) -> "Game":
        """From the engine's records of one deal, for `Positions`."""
        raw = RawDeal(*(each.tobytes() for each in (states, logs) if each is not None))
        log_picks_held(raw)
        return cls.__new__(cls)._begin(None, raw, has_history=logs is not None)

    @property
    def raw(self) -> RawDeal:
        """The engine's state and log, for `Positions`."""
        return self._raw

    @property
    def start(self) -> DeckStart | HandsStart | None:
        """As its record has it."""
        return self._start

    @property
    def rules(self) -> Rules:
        return self._raw.rules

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
            deck = state["deck"][: self.rules.deck_size]
            return sorted_names(deck[-self.rules.bottom_size :].tolist(), *self._raw.order)
        return self._raw.names(state["bottom"])

    @property
    def undealt(self) -> list[str]:
        """The cards still to be dealt, in order, without the bottom."""
        state, stop = self._raw.state, self.rules.deck_size - self.rules.bottom_size
        left = state["deck"][state["dealt"] : stop] if self.phase == "bid" else ()
        return [CARD_NAMES[card] for card in left]

    def hand(self, seat: int) -> list[str]:
        own = self._raw.state["seats"][seat_number(seat, self._raw.seats)]
        return self._raw.names(own["hand"] + own["picks"])

    def dealt_to(self, seat: int) -> list[str]:
        """A seat's share of the deck, in dealing order, with the cards that are still to come."""
        if not isinstance(start := self._start, DeckStart):
            raise ValueError("this game did not start from a deck")
        seat, deck = seat_number(seat, self._raw.seats), parse_cards(start.deck)
        receivers = self.rules.receivers(start.first if start.dealer is None else start.dealer)
        return [CARD_NAMES[card] for card, to in zip(deck, receivers, strict=False) if to == seat]

    @property
    def moves(self) -> list[Move]:
        """Every finished move, private passes and buries included."""
        self._check_moves()
        return self._logged_moves()

    def _check_moves(self) -> None:
        if not self.has_history or self._raw.log["moves"] != self.moves_made:
            raise ValueError(_NO_MOVES)

    def _logged_moves(self) -> list[Move]:
        if len(self._known_moves) < self.moves_made:
            self._known_moves += finished_moves(self._raw, len(self._known_moves))
        return list(self._known_moves)

    @property
    def last_move(self) -> Move:
        """The latest finished move, which is known even where the earlier ones are not."""
        if not self.moves_made:
            raise ValueError("no move has been made in this game")
        return finished_moves(self._raw, self.moves_made - 1)[0]

    @property
    def movers(self) -> list[int]:
        """The seat of each move, which is far quicker to read than the moves."""
        self._check_moves()
        return list(self._raw.log["made"]["seat"][: self.moves_made].tolist())

    @property
    def moves_made(self) -> int:
        return int(self._raw.log["moves_kept"])

    @property
    def events(self) -> list[Event]:
        """All that has happened, in order, with every seat's buried cards."""
        self._check_history("events")
        return self._logged_events()

    def _check_history(self, wanted: str) -> None:
        if not self.has_history:
            raise ValueError(_NO_EVENTS.format(wanted))

    def _logged_events(self) -> list[Event]:
        if self._known_events[0] != self.moves_made:
            self._known_events = self.moves_made, read_events(self._raw)
        return list(self._known_events[1])

    def events_seen_by(self, seat: int) -> list[Event]:
        return seen_by(self.events, seat_number(seat, self._raw.seats))

    @property
    def tricks(self) -> list[Trick]:
        if self._origin.table["gone"].sum() > self._origin.table["trick"].sum():
            self._check_history("tricks")
        return tricks_in(plays_before_log(self._origin) + self._logged_events())

    @property
    def result(self) -> Result | None:
        if self.phase != "over":
            return None
        table, result, seats = self._raw.table, self._raw.state["result"], self._raw.seats
        return Result(
            opponent_points=int(result["opponent_points"]),
            dealer_side=table["dealer_side"].nonzero()[0].tolist(),
            dealer_won=bool(result["dealer_won"]),
            level_gains=result["level_gains"][:seats].tolist(),
            next_dealer=int(result["next_dealer"]),
            rewards=result["rewards"][:seats].tolist(),
            points=result["points"][:seats].tolist(),
            multiplier=int(table["multiplier"]),
            match_winners=result["won_match"].nonzero()[0].tolist(),
            levels=[RANK_NAMES[level] for level in result["levels"][:seats]],
        )

    def legal_actions(self) -> list[int]:
        return self._raw.legal_actions()

    def step(self, action: int) -> None:
        """Make one pick."""
        number = as_scalar(action)
        if isinstance(number, bool) or not isinstance(number, int):
            raise IllegalMove("bad_action", detail=f"{action!r:.40}")
        if not 0 <= number <= PASS or self._raw.step(number) is None:
            raise explain_action(self._raw, number)

    def play(self, move: Cards) -> None:
        """Make a whole move, in place of any unfinished picks."""
        make_move(self._raw, move)

    def is_legal(self, move: Cards) -> bool:
        return is_legal(self._raw, move)

    def observe(self, seat: int, history: bool = False) -> Seen:
        if history:
            self._check_history("events")
        return self._raw.observe(seat_number(seat, self._raw.seats), history)

    def view(self, seat: int) -> View:
        return View.of(self._raw, seat_number(seat, self._raw.seats))

    def scene(self, seat: int | None = None) -> Scene:
        """What the text and the pictures show: all that a seat knows, or else every card."""
        events = plays_before_log(self._origin) + self._logged_events()
        if seat is not None:
            return Scene(self.view(seat), seen_by(events, seat), self.result)
        hands = [self.hand(each) for each in range(self._raw.seats)]
        return Scene(self.view(self.seat), events, self.result, hands, self.bottom)

    def __repr__(self) -> str:
        return f"<Game at level {self.level}, phase {self.phase}, after {self.moves_made} moves>"

    def __str__(self) -> str:
        return scene_text(self.scene())

    def transcript(self, seat: int | None = None) -> str:
        """The deal so far, told in order: as a seat saw it, or else with every card."""
        self._check_history("events")
        scene, first_hands = self.scene(seat), {}
        for each in range(self._raw.seats) if seat is None else [seat]:
            played = [
                card
                for event in scene.events
                if event[:2] == ("play", each)
                for card in event.cards
            ]
            first_hands[each] = sorted_names(
                parse_cards(self.hand(each) + played), *self._raw.order
            )
        return transcript(scene, first_hands)

    def picture(self, seat: int | None = None) -> "Image":
        from .display.pictures import picture  # late, since most programs draw nothing

        return picture(self.scene(seat))

    def _repr_png_(self) -> bytes:
        from .display.pictures import png

        return png(self.scene())

    def state(self) -> AllSeeingStates:
        """The all-seeing array, for a critic: the mover's observation, every hand and the bottom."""
        state = np.empty(STATE_SIZE, np.int8)
        single.observe_all(self._raw.states, np.zeros(1, np.int64), state.view(ALL_SEEING))
        return state

    def copy(self) -> "Game":
        game = self.__class__.__new__(self.__class__)
        game.__dict__ = self.__dict__ | {"_raw": self._raw.copy()}  # nothing else changes in place
        return game

    __copy__ = copy

    def rewound(self, moves: int) -> "Game":
        """A new game, as this one stood after its first `moves` moves."""
        game = self.__class__.__new__(self.__class__)
        game._begin(self._start, self._origin.copy(), self.has_history)
        if unfinished_picks(game._raw):
            game._raw.drop_picks()
        first = game.moves_made  # not 0 in a deal that `Positions` gave in its middle
        moves = whole_number(moves, "moves", first, self.moves_made)
        game._known_moves = (*self._logged_moves()[:moves],)
        for move in game._known_moves[first:]:
            for action in move.actions:
                game._raw.step(action)
        return game

    def deal_record(self) -> DealRecord:
        if self._start is None:
            raise RecordError("a game rebuilt from an observation or from Positions has no record")
        return DealRecord(
            start=self._start if isinstance(self._start, DeckStart) else None,
            position=self._start if isinstance(self._start, HandsStart) else None,
            moves=[move.text for move in self.moves],
            picks=[action_text(action, self.phase) for action in unfinished_picks(self._raw)],
        )

    @overload
    def to_record(self, notes: JsonObject | None = None) -> Record: ...
    @overload
    def to_record(self, *, seat: int) -> SeatRecord: ...
    def to_record(
        self, notes: JsonObject | None = None, *, seat: int | None = None
    ) -> Record | SeatRecord:
        """With a `seat`, it holds only what that seat knows."""
        if seat is not None:
            if notes:
                raise ValueError("a seat's record has no notes")
            return self._seat_record(seat_number(seat, self._raw.seats))
        return Record(
            kind="deal",
            rules=self.rules.to_dict(),
            notes=dict(notes or {}),
            deals=[self.deal_record()],
        )

    def _seat_record(self, seat: int) -> SeatRecord:
        if not isinstance(start := self._start, DeckStart):
            raise RecordError("only a game that started from a deck has a seat's record")
        dealt = self.dealt_to(seat)[: len(self.hand(seat)) if self.phase == "bid" else None]
        passes = [
            n for n, move in enumerate(self.moves) if (move.seat, move.text) == (seat, "pass")
        ]
        moves = [*seen_moves(seat, self.events, passes, lambda n: self.rewound(n)._raw)]
        picks = unfinished_picks(self._raw) if seat == self.seat else []
        moves += [SeenMove(seat, "picks", action_text(each, self.phase)) for each in picks]
        return SeatRecord(
            self.rules,
            seat,
            start.model_copy(update={"deck": " ".join(dealt)}),
            tuple(moves),
            waiting=self.phase in ("bid", "swap") and self.seat != seat,
            bottom=" ".join(self.bottom) if self.phase == "over" else "",
        )

    def save(self, path: PathLike, notes: JsonObject | None = None) -> None:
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
    def from_deal_record(cls, deal: DealRecord, house_rules: JsonObject) -> "Game":
        game, place = cls.__new__(cls), "the rules"
        try:
            rules, place = Rules.from_dict(house_rules), "the start"
            rules = _reaching(rules, deal)
            if deal.start and not deal.position:
                game._begin(deal.start, starts.from_deck(deal.start, rules))
            elif deal.position and not deal.start:
                game._begin(deal.position, starts.from_hands(deal.position, rules))
            else:
                raise ValueError('a deal has either "start" or "position"')
            for index in play_written(game._raw, deal.moves):
                place = f"move {index + 1} ({deal.moves[index]!r:.60})"
                game.play(deal.moves[index])
            place = f"unfinished move {len(deal.moves) + 1}"
            for pick in deal.picks:
                card, copies = parse_pick(pick, game.phase)
                game.step(make_action(CARD_NAMES[card], copies))
        except ValueError as error:
            raise RecordError(f"{place}: {error}") from None
        return game
