"""Playing deals on until a player has to be asked."""

import numpy as np

from agents.rule_based.kernels.choosing import choose_pick, new_scores
from shengji_env.engine.batch import play_to_choice
from shengji_env.engine.cards import pick_for
from shengji_env.engine.chance import derive_seed, random_below, random_share
from shengji_env.engine.constants import ACTIONS, BID, NOTHING, PLAY, SWAP
from shengji_env.engine.history import Logs, apply_in_row
from shengji_env.engine.state import Own, State, States, Table, new_picks
from shengji_env.jit.compiling import entry, inlined, kernel
from shengji_env.jit.memory import IntRows, Ints, RealRows, copy_into, stack_allocator

from .best_picks import recall_best, view_hash
from .choosing import choose
from .records import (
    ASKED,
    BASELINE,
    READY,
    STOPPED,
    Lane,
    Lanes,
    OneStretch,
    Player,
    Players,
    RestRecords,
)

PLAYED_OUT = 2  # with so few cards in each hand, playing on is cheap and exact
NOTED_BIDS = 0.3  # the share of the rests before a bid that are noted: they are many, and alike
FULL = -4

_new_logits = stack_allocator(np.float32, ACTIONS)


@inlined
def is_at_rest(table: Table, own: Own) -> bool:
    """Whether no trick and no move is under way: the critic's inputs would leave those out."""
    moving = own.picked > 0 or own.first_call_copy > 0 or table.plays > 0
    return table.hand_size > PLAYED_OUT and not moving


@inlined
def _is_worth_noting(state: State, lane: Lane) -> bool:
    if lane.rests == lane.until_rests == 0:  # so that every pick has a rest before it
        return True
    if lane.in_play and state.table.phase != PLAY:
        return False
    is_bid = state.table.phase == BID or state.table.phase == SWAP
    at_rest = is_at_rest(state.table, state.seats[state.seat])
    return at_rest and (not is_bid or random_share(lane.stream) < NOTED_BIDS)


@inlined
def _has_arrived(state: State, lane: Lane) -> bool:
    in_endgame = state.table.phase == PLAY and state.table.hand_size <= lane.until_cards
    return in_endgame or state.seat == lane.until_seat or 0 < lane.until_rests == lane.rests


@kernel
def _rule_pick(state: State, lane: Lane, player: Player, picks: Ints, legal: int) -> int:
    table, own = state.table, state.seats[state.seat]
    scores, logits = new_scores(), _new_logits()
    best = choose_pick(table, own, picks, legal, player.rule == BASELINE, scores)
    if not player.temperature:
        return best
    seed = random_below(lane.stream, 2**30)
    for index in range(legal):
        logits[index] = scores[index]
    return picks[choose(logits[:legal], picks[:legal], player.temperature, seed)]


@inlined
def _copy_deal(
    to: tuple[States, Logs, RealRows], to_row: int, given: tuple[States, Logs, RealRows], row: int
) -> None:
    copy_into(to[0][to_row], given[0][row])
    if len(to[1]):
        copy_into(to[1][to_row], given[1][row])
    if len(to[2]):
        copy_into(to[2][to_row], given[2][row])


@kernel
def _make_move(states: States, logs: Logs, row: int, actions: Ints) -> None:
    for action in actions:
        if action != NOTHING:
            apply_in_row(states, logs, row, pick_for(states[row].table, action))


@inlined
def _busiest(lanes: Lanes, players: Players) -> int:
    busiest = 0
    for player in players:
        player.waiting = 0
    for lane in lanes:
        if lane.waits_for >= 0:
            players[lane.waits_for].waiting += 1
    for number in range(len(players)):
        busiest = number if players[number].waiting > players[busiest].waiting else busiest
    return busiest if players[busiest].waiting else STOPPED


@entry
def advance(
    stretches: OneStretch,
    players: Players,
    rests: RestRecords,
    resting: States,
    best_picks: IntRows,
    deals: Lanes,
    moves: IntRows,
    lanes: Lanes,
    end_deals: Ints,
    origin_states: States,
    origin_logs: Logs,
    origin_memories: RealRows,
    states: States,
    logs: Logs,
    memories: RealRows,
    end_states: States,
    end_logs: Logs,
    end_memories: RealRows,
) -> int:
    """Make the chosen, forced, recalled and rule-based picks, and begin a deal where one stops.

    Return the player that most of the stretch's lanes wait for, or STOPPED if none waits.
    Unless `rests` is empty, the rests on the way are noted there, with their states in `resting`.
    After FULL, empty them and call again.
    """
    picks, stretch, in_lanes = new_picks(), stretches[0], (states, logs, memories)
    origins = origin_states, origin_logs, origin_memories
    ends = end_states, end_logs, end_memories
    for row in range(stretch.first_lane, stretch.stop_lane):
        state, lane = states[row], lanes[row]
        while True:
            if 0 < len(rests) == stretch.noted:
                return FULL
            if lane.waits_for == STOPPED:
                if stretch.next_deal == stretch.stop_deal:
                    break
                copy_into(lane, deals[stretch.next_deal])
                _copy_deal(in_lanes, row, origins, lane.origin)
                _make_move(states, logs, row, moves[lane.deal])
                stretch.next_deal += 1
            elif lane.waits_for != READY:
                if not lane.view_hash or players[lane.waits_for].temperature:
                    break
                action = recall_best(best_picks[lane.family], lane.view_hash)
                if action == NOTHING:
                    break
                lane.pick = pick_for(state.table, action)
                lane.choices += 1

            legal = play_to_choice(states, logs, row, lane.pick, picks)
            if legal and len(rests) and _is_worth_noting(state, lane):
                rest = rests[stretch.noted]
                rest.deal, rest.order = lane.deal, lane.rests
                rest.seat, rest.phase = state.seat, state.table.phase
                rest.seats = state.table.rules.seats
                copy_into(resting[stretch.noted], state)
                stretch.noted += 1
                lane.rests += 1

            number = players[lane.players[state.seat]].by_phase[state.table.phase]
            if not legal or _has_arrived(state, lane):
                lane.waits_for = STOPPED
                if stretch.next_end == NOTHING:
                    _copy_deal(ends, lane.deal, in_lanes, row)
                elif not legal:
                    _copy_deal(ends, stretch.next_end, in_lanes, row)
                    end_deals[stretch.next_end] = lane.deal
                    stretch.next_end += 1
            elif players[number].rule == ASKED:
                recalls = players[number].repeats and best_picks.size
                lane.view_hash = view_hash(state, number, lane.recalls_loosely) if recalls else 0
                lane.waits_for, lane.options = number, legal
                lane.stream[0] = derive_seed(lane.stream[0], 0)
            else:
                lane.pick = _rule_pick(state, lane, players[number], picks, legal)
                lane.waits_for = READY
                lane.choices += 1
    return _busiest(lanes[stretch.first_lane : stretch.stop_lane], players)
