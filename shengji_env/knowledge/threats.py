"""What each other seat may hold, and so its chance of beating a play."""

import math
from typing import Annotated, Any

import numpy as np
from numba import from_dtype

from ..engine.cards import (
    cards_in,
    slots_of,
    slots_with,
    strength_of,
    suit_length,
    suit_of,
)
from ..engine.constants import BOMB, DECKS, NOBODY, NOTHING, SEATS, SUITS, TRUMPS
from ..engine.restoring import bottom_is_hidden, cards_held
from ..engine.seats import seat_after, seats_at
from ..engine.state import Own, Table, Units
from ..engine.tricks import LINE, RUFF
from ..jit.compiling import array_of, inlined
from ..jit.memory import Doubles, clear, copy_into, stack_allocator
from .counting import Count, stronger_unseen

OTHERS = SEATS - 1  # places 0 to 4 are for the next seats in playing order, and 5 is the bottom
_WIDTHS = 3  # a bomb counts as a triple
# Rough odds: of a pair where none was followed, a pair beside a pair, and a trump being buried.
_UNLIKELY_PAIR, _NEIGHBOUR_PAIR, _BURIED_TRUMP = 0.15, 0.15, 0.1

THREATS = np.dtype(
    [
        ("share", "f8", (SUITS, SEATS)),  # the chance that a given hidden card of a suit is there
        ("length", "f8", (SUITS, SEATS)),  # expected
        ("void", "f8", (SUITS, SEATS)),
        ("pairs", "f8", (SUITS, SEATS)),  # expected
        ("ally", "f8", SEATS),
        ("room", "f8", SEATS),  # cards held and not shown
        ("hidden", "i8", SUITS),  # cards unseen and not shown
        # The chance of holding no group of this width or wider at this strength or above
        ("lacks", "f8", (SUITS, LINE + 1, _WIDTHS, SEATS)),
    ]
)
Threats = Annotated[Any, from_dtype(THREATS)]
new_threats = stack_allocator(THREATS, 1)
_new_tails = stack_allocator(np.dtype([("fewer", "f8", (DECKS + 1, _WIDTHS, SEATS))]), 1)
Tails = Annotated[Any, array_of(np.float64, 3)]
_new_chances = stack_allocator(np.float64, _WIDTHS * SEATS)
_new_places = stack_allocator(np.float64, SEATS)


@inlined
def _share_out(table: Table, own: Own, count: Count, out: Threats) -> None:
    """Fit the shares to both the suits' lengths and the hands' sizes, by scaling in turn."""
    clear(out.share)
    clear(out.ally)
    clear(out.room)
    for suit in range(SUITS):
        out.hidden[suit] = count.unseen_length[suit]
        out.share[suit, OTHERS] = 0.01 + table.bottom_size * bottom_is_hidden(table, own)
    out.room[OTHERS] = out.share[0, OTHERS]
    if table.burier != NOBODY:
        out.share[TRUMPS, OTHERS] *= _BURIED_TRUMP
    for place in range(seats_at(table) - 1):
        seat = seat_after(table, own.seat, place + 1)
        out.ally[place], out.room[place] = count.ally[seat], cards_held(table, own, seat)
        for suit in range(SUITS if cards_in(table.shown[seat]) else 0):
            shown = suit_length(table, table.shown[seat], suit)
            out.length[suit, place] = shown
            out.hidden[suit] -= shown
            out.room[place] -= shown
        for suit in range(SUITS):
            out.share[suit, place] = max(0.0, out.room[place]) * (not table.void[seat, suit])
    for turn in range(3):
        for place in range(SEATS if turn else 0):
            load = 1e-9
            for suit in range(SUITS):
                load += out.share[suit, place] * max(0, out.hidden[suit])
            for suit in range(SUITS):
                out.share[suit, place] *= (out.room[place] + 1e-6) / (load + 1e-6)
        for suit in range(SUITS):
            scale = 1 / (1e-9 + out.share[suit].sum())
            for place in range(SEATS):
                out.share[suit, place] *= scale


@inlined
def _estimate_lengths(out: Threats, suit: int) -> None:
    hidden = max(0, out.hidden[suit])
    for place in range(OTHERS):
        share, room = out.share[suit, place], max(0.5, out.room[place])
        # Drawn without replacement: each card that lands elsewhere leaves fewer places there.
        draw = min(1.0, share / max(1e-9, 1 - share * (hidden - 1) / (2 * room)))
        out.void[suit, place] = (1 - draw) ** hidden * (out.length[suit, place] == 0)
        out.length[suit, place] += share * hidden


@inlined
def _weigh_shown(
    table: Table, own: Own, slot: int, unseen: int, fewer: Tails, out: Doubles
) -> None:
    """As a row of `fewer`, for a card of which other seats have shown some copies."""
    hidden, others = unseen, seats_at(table) - 1
    for place in range(others):
        hidden -= table.shown[seat_after(table, own.seat, place + 1), slot]
    for place in range(SEATS):
        shown = table.shown[seat_after(table, own.seat, place + 1), slot] if place < others else 0
        for width in range(_WIDTHS):
            chance = fewer[max(0, hidden), width - shown, place] if width >= shown else 0.0
            out[width * SEATS + place] = chance


@inlined
def _estimate_groups(
    table: Table, own: Own, count: Count, suit: int, shown_slots: int, out: Threats
) -> None:
    # fewer[u, w]: the chance that a place has no more than w of u hidden copies.
    fewer = _new_tails()[0].fewer
    for place in range(SEATS):
        share, none, one, two = out.share[suit, place], 1.0, 0.0, 0.0
        seat = seat_after(table, own.seat, min(place + 1, seats_at(table)))
        paired = _UNLIKELY_PAIR if table.no_pair[seat, suit] else 1.0
        for copies in range(DECKS + 1):
            fewer[copies, 0, place], fewer[copies, 2, place] = none, none + one + two
            fewer[copies, 1, place] = none + one + two * (1 - paired)
            two, one = two + share * (one - two), one + share * (none - one)
            none *= 1 - share
    start, stop = slots_of(table, suit)
    # Work down from the top, where every place surely lacks anything stronger.
    lacks, chances, pairs = _new_chances(), _new_chances(), _new_places()
    lacks[:], pairs[:] = 1.0, 0.0
    copy_into(out.lacks[suit, strength_of(table, stop - 1) + 1 if start < stop else 0], lacks)
    for slot in range(stop - 1, start - 1, -1):
        hidden = int(count.unseen[slot])
        if shown_slots >> slot & 1:
            _weigh_shown(table, own, slot, hidden, fewer, chances)
        else:
            copy_into(chances, fewer[np.uint64(hidden)])
        for index in range(_WIDTHS * SEATS):
            lacks[index] *= chances[index]
        for place in range(SEATS):
            pairs[place] += 1 - chances[SEATS + place]
        copy_into(out.lacks[suit, np.uint64(strength_of(table, slot))], lacks)
    # In no-trump, the weakest trump is a level card.
    for strength in range(strength_of(table, start) if start < stop else 0):
        copy_into(out.lacks[suit, strength], lacks)
    copy_into(out.pairs[suit], pairs)


@inlined
def estimate_threats(table: Table, own: Own, count: Count, wanted: int, out: Threats) -> None:
    """For the suits that have a bit in `wanted`."""
    clear(out.length)
    _share_out(table, own, count, out)
    shown_slots = 0
    for place in range(seats_at(table) - 1):
        shown_slots |= slots_with(table.shown[seat_after(table, own.seat, place + 1)], 1)
    for suit in range(SUITS):
        if wanted >> suit & 1:
            _estimate_lengths(out, suit)
            _estimate_groups(table, own, count, suit, shown_slots, out)


@inlined
def holds_stronger(
    threats: Threats, place: int, suit: int, strength: int, width: int, length: int
) -> float:
    chance = 1 - threats.lacks[suit, strength + 1, min(width, _WIDTHS) - 1, place]
    return chance * _NEIGHBOUR_PAIR ** (length - 1) * (0.1 if width == BOMB else 1.0)


@inlined
def at_least(expected: float, wanted: int) -> float:
    """A smooth guess at the chance that a count with this mean reaches `wanted`."""
    if wanted <= 0:
        return 1.0
    lead = (expected - wanted + 0.5) / math.sqrt(0.01 + 0.6 * expected)
    return 0.5 + 0.5 * lead / math.sqrt(1 + lead * lead)


@inlined
def beats(threats: Threats, place: int, lead: Units, led: int, power: int) -> float:
    """The chance that a seat could beat this power, on this lead."""
    strength, ruffed, width, length = (
        power % LINE,
        power // LINE >= RUFF,
        lead.width[0],
        lead.length[0],
    )
    if power // LINE % 2:
        width, length = BOMB, 1
    chance = 0.0
    if not ruffed and lead.count == 1:
        chance = holds_stronger(threats, place, led, strength, width, length)
    if led != TRUMPS and threats.void[led, place] > 1e-3:
        ruff = holds_stronger(
            threats, place, TRUMPS, strength if ruffed else NOTHING, width, length
        )
        if lead.count > 1:
            size = groups = 0
            for unit in range(lead.count):
                size += lead.width[unit] * lead.length[unit]
                groups += lead.length[unit] * (lead.width[unit] > 1)
            ruff = min(ruff, at_least(threats.pairs[TRUMPS, place], groups))
            ruff *= at_least(threats.length[TRUMPS, place], size)
        chance += threats.void[led, place] * ruff
    return min(1.0, chance)


@inlined
def unit_stands(table: Table, count: Count, threats: Threats, lead: Units, unit: int) -> float:
    """The chance that no other hand could beat this unit of a throw."""
    top, width, length = lead.top[unit], lead.width[unit], lead.length[unit]
    suit, strength, chance = suit_of(table, top), strength_of(table, top), 1.0
    for place in range(OTHERS):
        chance *= 1 - holds_stronger(threats, place, suit, strength, width, length)
    if width == 1 and 0 < chance < 1:  # every stronger card must lie in the bottom
        return threats.share[suit, OTHERS] ** stronger_unseen(table, count, suit, strength, 1)
    return chance
