"""Playing deals on until a player has to be asked."""

import numpy as np

from agents.rule_based.kernels.choosing import choose_pick, new_scores
from shengji_env.engine.batch import play_to_choice
from shengji_env.engine.chance import random_below, random_share
from shengji_env.engine.constants import ACTIONS, BID, NOTHING, PLAY, SWAP
from shengji_env.engine.history import Logs
from shengji_env.engine.state import Own, State, States, Table, new_picks
from shengji_env.jit.compiling import entry, inlined, kernel
from shengji_env.jit.memory import Ints, copy_into, stack_allocator

from .choosing import choose
from .records import ASKED, BASELINE, READY, STOPPED, Lane, Lanes, Player, Players, RestRecords

PLAYED_OUT = 2  # with so few cards in each hand, playing on is cheap and exact
NOTED_BIDS = 0.3  # the share of the rests before a bid that are noted: they are many, and alike
FULL = -3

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


@entry
def advance(
    states: States,
    logs: Logs,
    lanes: Lanes,
    players: Players,
    rests: RestRecords,
    resting: States,
    noted: Ints,
) -> int:
    """Make the chosen, forced and rule-based picks. Return the player that most deals wait for.

    That is STOPPED if none waits. Unless `rests` is empty, the rests on the way are noted there,
    with their states, and counted in `noted[0]`. After FULL, empty them and call again.
    """
    picks = new_picks()
    for row in range(len(lanes)):
        state, lane = states[row], lanes[row]
        while lane.waits_for == READY:
            if 0 < len(rests) == noted[0]:
                return FULL
            legal = play_to_choice(states, logs, row, lane.pick, picks)
            if legal and len(rests) and _is_worth_noting(state, lane):
                rest = rests[noted[0]]
                rest.deal, rest.order = lane.deal, lane.rests
                rest.seat, rest.phase = state.seat, state.table.phase
                rest.seats = state.table.rules.seats
                copy_into(resting[noted[0]], state)
                noted[0] += 1
                lane.rests += 1
            player = players[lane.players[state.seat]].by_phase[state.table.phase]
            if not legal or _has_arrived(state, lane):
                lane.waits_for, lane.pick = STOPPED, NOTHING
            elif players[player].rule == ASKED:
                lane.waits_for = player
                players[player].waiting += 1
            else:
                lane.pick = _rule_pick(state, lane, players[player], picks, legal)
                lane.choices += 1
    busiest = 0
    for player in range(len(players)):
        busiest = player if players[player].waiting > players[busiest].waiting else busiest
    return busiest if players[busiest].waiting else STOPPED
