"""From a whole move's cards to its picks, by the mask."""

import numpy as np

from ..jit.compiling import entry
from ..jit.memory import Bytes, GivenBytes, Ints, clear, copy_into, stack_allocator
from .cards import action_for, pick_for
from .constants import ACTIONS, CALL, DECKS, PASS, PLAY
from .history import Logs, apply_logged
from .moves import apply_pick, legal_picks
from .state import STATE, States, new_picks, new_row

END, PASSES = -1, -2  # among the cards of moves: a move ends there; and one that is a pass

_new_states, _new_flags = stack_allocator(STATE, 1), stack_allocator(np.int8, ACTIONS)


@entry
def fitting_actions(states: States, left: Bytes, out: Ints) -> int:
    """Write the legal actions that may lead on to playing the cards `left`, and return how many.

    Only owed groups and tractors can be picked wrongly, so otherwise one action is enough.
    """
    table, own, is_legal = states[0].table, states[0].seats[states[0].seat], _new_flags()
    clear(is_legal)
    for pick in out[: legal_picks(table, own, out)]:
        is_legal[action_for(table, pick)] = 1
    count, has_cards = 0, False
    for card in range(len(left)):
        has_cards |= left[card] > 0
        for copies in range(1 if own.owed.width else max(1, left[card]), left[card] + 1):
            out[count] = DECKS * card + copies - 1
            count += copies <= DECKS and is_legal[out[count]]
    if not has_cards:
        out[0] = PASS
        return is_legal[PASS]
    return count if own.owed.width else min(1, count)


@entry
def play_plainly(states: States, logs: Logs, moves: GivenBytes) -> int:
    """Make moves for as long as the first fitting actions spell them, and return how many.

    That is nearly all that are legal, but for the calls, and a move that has been begun.
    """
    trial, left, fitting, picks, made = _new_states(), new_row(), new_picks(), new_picks(), 0
    clear(left)
    cards, passes = 0, False
    for card in moves:
        if card != END:
            passes |= card == PASSES
            if card != PASSES:
                left[card] = min(left[card], DECKS) + 1
                cards += 1
            continue
        phase, count = states[0].table.phase, 0
        if phase == CALL or passes == (cards > 0) or (passes and phase == PLAY):
            return made
        if states[0].seats[states[0].seat].picked:
            return made
        copy_into(trial[0], states[0])
        while count == 0 or not apply_pick(trial[0], picks[count - 1]):
            if not fitting_actions(trial, left, fitting):
                return made
            if fitting[0] != PASS:
                left[fitting[0] // DECKS] -= fitting[0] % DECKS + 1
                cards -= fitting[0] % DECKS + 1
            picks[count] = pick_for(trial[0].table, fitting[0])
            count += 1
        if cards:
            return made
        for pick in picks[:count]:
            apply_logged(states[0], pick, logs[0])
        made, passes = made + 1, False
    return made
