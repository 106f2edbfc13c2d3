"""The house rules, as both the policy and the critic read them."""

from ..engine.constants import WHOLE_HAND
from ..engine.state import Table
from ..jit.compiling import inlined
from ..jit.memory import Reals


@inlined
def mark_changed_rules(table: Table, out: Reals) -> None:
    rules = table.rules
    out[0], out[1] = rules.packet == 1, rules.packet == WHOLE_HAND
    out[2], out[3], out[4] = not rules.suit_order, not rules.swaps, not rules.throws
    out[5], out[6] = not rules.trump_calls, rules.free_trump_bombs
    out[7], out[8] = rules.multiplier, rules.teams
