"""From a whole move to a run of picks, by searching the engine's mask."""

import functools
import itertools
from collections.abc import Iterator, Sequence

import numpy as np

from ..arrays import CardCounts
from ..engine.constants import ACTIONS, DECKS, PASS
from ..engine.spelling import END, PASSES, fitting_actions, play_plainly
from .illegal import IllegalMove, explain_bid, explain_calls, explain_cards, not_held
from .notation import CALL_WORDS, CARD_NAMES, Cards, NotationError, copies_by_card
from .raw_deal import RawDeal
from .reading import is_pass, parse_calls, parse_cards
from .rules import Rules

_CARDS = {name: card for card, name in enumerate(CARD_NAMES)}
_READ_AT_EACH_MOVE = ("overturn_own", "suit_order", "trump_calls", "throws", "free_trump_bombs")
_MOVES_AT_ONCE, _LONGEST_PLAIN = 1024, 3 * 60


def play_written(deal: RawDeal, moves: Sequence[object]) -> Iterator[int]:
    """Make those of a record's moves that are plainly written and legal, in compiled code.

    It yields the index of each of the others, for the caller to make or refuse.
    """
    made = 0
    while made < len(moves):
        codes = map(_codes_in, moves[made : made + _MOVES_AT_ONCE])
        run = np.frombuffer(b"".join(itertools.takewhile(bool, codes)), np.int8)
        made += play_plainly(deal.states, deal.logs, run)
        if made < len(moves):
            yield made
            made += 1


def make_move(deal: RawDeal, move: Cards) -> None:
    """In place of any unfinished picks. One that is not legal raises, and changes nothing."""
    if not play_plainly(deal.states, deal.logs, np.frombuffer(_codes_in(move), np.int8)):
        actions = spell(deal, move)
        deal.drop_picks()
        for action in actions:
            deal.step(action)


def _codes_in(move: object) -> bytes:
    """Empty unless it is written as we write moves."""
    return _codes(move) if isinstance(move, str) and len(move) <= _LONGEST_PLAIN else b""


@functools.lru_cache(4096)
def _codes(move: str) -> bytes:
    codes = [PASSES] if move == "pass" else [*map(_CARDS.get, move.split(" "))]
    return b"" if None in codes else np.array([*codes, END], np.int8).tobytes()


def spell(deal: RawDeal, move: Cards) -> list[int]:
    """The actions that make the move, from its start: unfinished picks are set aside."""
    try:
        return _spell(deal, move)
    except IllegalMove as refusal:
        refusal.lifted_by = _rule_that_allows(deal, move)
        raise


def is_legal(deal: RawDeal, move: Cards) -> bool:
    try:
        return bool(_spell(deal, move))
    except IllegalMove:
        return False


def _spell(deal: RawDeal, move: Cards) -> list[int]:
    if deal.phase == "over":
        raise IllegalMove("deal_over")
    start = deal.copy()
    start.drop_picks()
    try:
        move = move if isinstance(move, str) or not hasattr(move, "__iter__") else list(move)
        if is_pass(move):
            if start.phase not in ("bid", "swap"):
                raise IllegalMove("cannot_pass")
            return [PASS]
        if start.phase == "call":
            return _spell_calls(start, parse_calls(move))
        counts = copies_by_card(parse_cards(move))
    except NotationError as error:
        raise IllegalMove("bad_text", detail=str(error)) from None
    if not counts.any():
        raise IllegalMove("no_cards")
    if refusal := not_held(start, counts):
        raise refusal
    if start.phase in ("bid", "swap"):
        action = int(DECKS * counts.argmax() + counts.max() - 1)
        if counts.max() < counts.sum() or action not in start.legal_actions():
            raise explain_bid(start, counts)
        return [action]
    search = _Search(start)
    if (actions := search.spell(start, counts)) is None:
        raise explain_cards(start, search.stuck, counts)
    return actions


def _rule_that_allows(deal: RawDeal, move: Cards) -> str:
    """Return a change to one house rule that would make a refused move legal, if there is one."""
    trial = deal.copy()
    for word, rules in _changes_within_a_deal(deal.rules):
        trial.table["rules"] = rules.record
        if is_legal(trial, move):
            return word
    return ""


@functools.cache
def _changes_within_a_deal(rules: Rules) -> list[tuple[str, Rules]]:
    return [each for each in rules.neighbours() if each[0].startswith(_READ_AT_EACH_MOVE)]


def _spell_calls(start: RawDeal, calls: list[tuple[int, int]]) -> list[int]:
    if len(calls) != (wanted := start.rules.calls):
        raise IllegalMove("call_count", count=wanted, detail=CALL_WORDS[wanted])
    actions = [DECKS * card + copy - 1 for card, copy in calls]
    trial = start.copy()
    for action in actions:
        if action not in trial.legal_actions():
            raise explain_calls(start, calls)
        trial.step(action)
    return actions


class _Search:
    """Only owed groups and tractors can be picked wrongly, so only they are ever retried."""

    def __init__(self, start: RawDeal) -> None:
        self.stuck = start
        self._failed: set[bytes] = set()
        self._room = np.empty(ACTIONS + DECKS, np.int64)

    def spell(self, deal: RawDeal, left: CardCounts) -> list[int] | None:
        fitting = self._room[: fitting_actions(deal.states, left, self._room)].tolist()
        if not left.any():
            return fitting or None
        if (owed := (own := deal.own)["owed"])["width"]:
            key = left.tobytes() + owed.tobytes()
            if key in self._failed or not self._may_fit(own, left):
                fitting = []
            self._failed.add(key)
            if not owed["next_strength"] and own["picked"] > self.stuck.own["picked"]:
                self.stuck = deal
        for action in fitting:
            after, rest = deal.copy(), left.copy()
            rest[action // DECKS] -= action % DECKS + 1
            if after.step(action):
                if not rest.any():
                    return [action]
            elif (tail := self.spell(after, rest)) is not None:
                return [action, *tail]
        return None

    def _may_fit(self, own: np.void, left: CardCounts) -> bool:
        """A move of the wrong length fails in any order, so none need be tried."""
        return bool(own["picked"] + left.sum() == self.stuck.table["lead_size"])
