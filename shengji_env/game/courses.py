"""How many finished deals went, trick by trick, as arrays."""

from typing import NamedTuple

import numpy as np

from ..arrays import Flags, Integers
from ..engine import history
from ..engine.cards import SLOT_OF, SUIT_AT
from ..engine.constants import CARDS, NO_TRUMP, NOBODY, POINT_UNIT, TRUMPS
from .notation import SUIT_NAMES
from .positions import Positions

PLAYED_SUITS = (*SUIT_NAMES, "trump")


class Courses(NamedTuple):
    """T counts tricks. Past a deal's last, the winner is -1 and all else is zero."""

    winner: Integers  # [N, T]
    points: Integers  # [N, T]
    suit: Integers  # [N, T]: the one that was led, in `PLAYED_SUITS`
    ruffed: Flags  # [N, T]
    failed: Flags  # [N, T]: the leader tried a throw that failed
    winning_cards: Flags  # [N, T, 54]
    last_winner: Integers  # [N]
    bottom_points: Integers  # [N], multiplied
    dealer: Integers  # [N]
    burier: Integers  # [N]: the last
    trumps: Integers  # [N, 6]: how many each seat played
    dealer_side: Flags  # [N, 6]


def levels_of(ends: Positions, seat: int) -> tuple[Flags, Integers]:
    """Return `Result.has_won` and `Result.levels_for`, for each of these finished deals."""
    result = ends.states["result"]
    won = ends.outcome().dealer_side[:, seat] == (result["dealer_won"] != 0)
    return won, result["level_gains"].max(1).astype(np.int64) * np.where(won, 1, -1)


def courses_of(ends: Positions, first_trick: int = 0) -> Courses:
    """Read the logs of finished deals, from this trick on."""
    if ends.logs is None:
        raise ValueError("these positions have no history")
    table, logs, deals = ends.states["table"], ends.logs, np.arange(len(ends))
    kinds, seats, cards, _, tricks = np.moveaxis(logs["events"][:, : logs["count"].max()], 2, 0)
    counted = (np.arange(kinds.shape[1]) < logs["count"][:, None]) & (tricks >= first_trick)
    shape = len(ends), int(logs["tricks"].max()) - first_trick

    def rows_of(kind: int) -> tuple[tuple[Integers, Integers], tuple[Integers, Integers]]:
        """Return where such events are in the logs, and the deal and the trick of each."""
        deal, row = np.nonzero(counted & (kinds == kind))
        return (deal, row), (deal, tricks[deal, row].astype(np.int64) - first_trick)

    winner, points, suit = np.full(shape, NOBODY), np.zeros(shape, int), np.zeros(shape, int)
    rows, places = rows_of(history.WON)
    winner[places], points[places] = seats[rows], POINT_UNIT * logs["details"][rows].astype(int)
    failed, ruffed = np.zeros(shape, bool), np.zeros(shape, bool)
    failed[rows_of(history.FAILED)[1]] = True

    slot_suits = SUIT_AT[(table["trump"] == NO_TRUMP).astype(int)]
    is_trump = np.take_along_axis(slot_suits, SLOT_OF[table["level"], table["trump"]], 1) == TRUMPS
    suits = np.where(is_trump, TRUMPS, np.arange(CARDS) // (CARDS // len(SUIT_NAMES)))
    rows, (deal, trick) = rows_of(history.PLAYED)
    card, wins = cards[rows], seats[rows] == winner[deal, trick]
    leads = np.diff(deal * shape[1] + trick, prepend=-1) != 0
    suit[deal[leads], trick[leads]] = suits[deal, card][leads]
    ruffed[deal[wins], trick[wins]] = (suits[deal, card] != suit[deal, trick])[wins]
    winning_cards = np.zeros((*shape, CARDS), bool)
    winning_cards[deal[wins], trick[wins], card[wins]] = True

    last = table["leader"].astype(np.int64)
    return Courses(
        winner,
        points,
        suit,
        ruffed,
        failed,
        winning_cards,
        last,
        (ends.states["result"]["points"] - table["points"])[deals, last].astype(np.int64),
        ends.dealers,
        table["burier"].astype(np.int64),
        (table["played"] * (slot_suits == TRUMPS)[:, None]).sum(2),
        table["dealer_side"] != 0,
    )
