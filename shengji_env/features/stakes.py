"""The few picks that decide much: joining the dealer, crossing a line of the score, the last trick."""

from ..engine.cards import points_in, slots_held, strength_of
from ..engine.constants import CALLS, NOTHING, TRUMPS
from ..engine.friends import brings_friend, copies_until_call
from ..engine.restoring import bottom_is_hidden
from ..engine.scoring import STEP_POINTS
from ..engine.seats import seats_at
from ..engine.state import Own, Table
from ..jit.bits import highest_bit
from ..jit.compiling import inlined
from ..knowledge.counting import Count
from ..knowledge.threats import OTHERS, Threats
from .layout import ActionRecord, Situation
from .suits import nearness_to_zero


@inlined
def _chance_to_join(table: Table, calls: int) -> float:
    """For one of the seats that are neither the dealer nor the observer."""
    return 1 - (1 - 1 / (seats_at(table) - 2)) ** calls


@inlined
def _dealers_margin(table: Table, me: int, points_left: int, joins: bool, calls: int) -> float:
    """If this seat joins or never does, and so many open calls fall to other seats."""
    taken = opponents = 0.0
    for seat in range(seats_at(table)):
        chance = 1.0 * joins if seat == me else _chance_to_join(table, calls)
        apart = (1 - chance) * (1 - table.dealer_side[seat])
        taken, opponents = taken + apart * table.points[seat], opponents + apart
    step = STEP_POINTS * table.rules.decks
    return (2 * step - taken - points_left * opponents / seats_at(table)) / step


@inlined
def _describe_joining(table: Table, own: Own, count: Count, out: Situation) -> None:
    calls = held = 0
    for call in range(CALLS):
        if copies_until_call(table, call) > 0:
            slot = table.call_slot[call]
            calls, held = calls + 1, held + own.hand[slot] + own.picks[slot]
    if held and not table.dealer_side[own.seat]:
        left = points_in(table, count.unseen) + points_in(table, own.hand) + table.trick_points
        out.margin_if_friend = _dealers_margin(table, own.seat, left, True, calls - 1)
        out.margin_if_opponent = -_dealers_margin(table, own.seat, left, False, calls)
        out.picks_join = brings_friend(table, own.picks)
        if table.plays:
            known = table.dealer_side[table.winner]
            out.winner_if_friend = 2 * max(known, _chance_to_join(table, calls - 1)) - 1


@inlined
def _top_trump_chances(table: Table, threats: Threats, trumps: int) -> tuple[float, float]:
    """That no enemy, and that no ally, holds a trump above the best of these slots."""
    strength = strength_of(table, highest_bit(trumps)) if trumps else NOTHING
    no_enemy = no_ally = 1.0
    for place in range(OTHERS):
        holds, ally = 1 - threats.lacks[TRUMPS, strength + 1, 0, place], threats.ally[place]
        no_enemy, no_ally = no_enemy * (1 - holds * (1 - ally)), no_ally * (1 - holds * ally)
    return no_enemy, no_ally


@inlined
def describe_stakes(table: Table, own: Own, count: Count, threats: Threats, out: Situation) -> None:
    """The rest of the situation must be described already."""
    _describe_joining(table, own, count, out)
    out.top_trump_safe, out.top_trump_alone = _top_trump_chances(
        table, threats, slots_held(table, own.hand, TRUMPS, 1)
    )
    out.bottom_expected = out.bottom_points
    if bottom_is_hidden(table, own):
        density = points_in(table, count.unseen) / max(1, count.unseen_length.sum())
        out.bottom_expected = table.rules.bottom_size * density / 20
    left = table.hand_size - table.lead_size
    if table.plays and 0 < left <= len(out.cards_after):
        out.cards_after[left - 1] = 1
    taken = 0
    for seat in range(seats_at(table)):
        taken += table.points[seat] * (count.side[seat] < 0.5)
    step = STEP_POINTS * table.rules.decks
    wanted = step - taken % step
    in_trick = table.trick_points + points_in(table, own.picks)
    out.trick_crosses_line = in_trick >= wanted
    out.points_to_line = (step - (taken + in_trick) % step) / 40


@inlined
def describe_pick_stakes(
    table: Table,
    own: Own,
    count: Count,
    threats: Threats,
    seen: Situation,
    slot: int,
    copies: int,
    out: ActionRecord,
) -> None:
    """The rest of the pick must be described already."""
    is_in = table.dealer_side[own.seat] or seen.picks_join > 0
    out.wastes_call, out.joins = out.answers_call * is_in, out.answers_call * (not is_in)
    out.joining_gain = out.joins * (seen.margin_if_friend - seen.margin_if_opponent)
    if out.joins:
        holds = 1.0 if out.takes else seen.winner_if_friend
        out.joining_haul = holds * (seen.trick_points + seen.picked_points + out.points / 2)
    out.crosses_line = 10 * out.points > 40 * seen.points_to_line - 1
    if out.trump:
        held = slots_held(table, own.hand, TRUMPS, 1)
        kept = held & ~(int(own.hand[slot] == copies) << slot)
        if kept < 1 << slot:
            out.top_trump_loss = seen.top_trump_safe - _top_trump_chances(table, threats, kept)[0]
        out.trumps_kept = 2 * nearness_to_zero(count.length[TRUMPS] - copies)
