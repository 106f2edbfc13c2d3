"""Starting an update's deals."""

from shengji_env.engine.dealing import DRAWN, start_seeded_deal
from shengji_env.engine.history import LOG, Logs, start_log
from shengji_env.engine.state import STATE, States
from shengji_env.jit.compiling import entry
from shengji_env.jit.memory import GivenInts, IntRows

__all__ = ["DRAWN", "LOG", "STATE", "start_deals"]


@entry
def start_deals(
    states: States, logs: Logs, seeds: GivenInts, levels: IntRows, dealers: GivenInts
) -> None:
    """Under the rules that each state holds. With a dealer that is DRAWN, the level is drawn too."""
    for row in range(len(states)):
        dealer = dealers[row]
        level = DRAWN if dealer == DRAWN else levels[row, max(0, dealer)]
        start_seeded_deal(states[row], seeds[row], level, dealer)
        for seat in range(0 if dealer == DRAWN else states[row].table.rules.seats):
            states[row].table.levels[seat] = levels[row, seat]
        if len(logs):
            start_log(states[row], logs[row])
