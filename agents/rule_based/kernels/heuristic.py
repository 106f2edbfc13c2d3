"""`heuristic`: a club player. It is also the teacher, the sparring partner and the rollout policy."""

from shengji_env.engine.cards import split_pick
from shengji_env.engine.constants import BURY, CALL, PASS, PLAY
from shengji_env.engine.state import Own, Table
from shengji_env.jit.compiling import kernel
from shengji_env.jit.memory import Doubles, Ints
from shengji_env.knowledge.counting import count_cards, new_count, size_up
from shengji_env.knowledge.odds import trick_chance

from .heuristic_play import score_first_lead, score_follow, score_later_lead
from .heuristic_setup import score_bid, score_bury, score_call


@kernel
def heuristic_scores(table: Table, own: Own, picks: Ints, legal: int, scores: Doubles) -> None:
    count = new_count()[0]
    as_it_stands = 0.0
    if table.phase != PLAY:
        count_cards(table, own, count)
    else:
        size_up(table, own, count, table.plays == 0)
        if table.plays:
            as_it_stands = trick_chance(table, own, count, table.power, count.ally[table.winner])
    for index in range(legal):
        slot, copies = split_pick(picks[index])
        if picks[index] == PASS:
            scores[index] = 0.0
        elif table.phase == BURY:
            scores[index] = score_bury(table, own, count, slot, copies)
        elif table.phase == CALL:
            scores[index] = score_call(table, own, count, slot, copies)
        elif table.phase != PLAY:
            scores[index] = score_bid(table, own, count, slot, copies)
        elif table.plays:
            scores[index] = score_follow(table, own, count, slot, copies, as_it_stands)
        elif own.picked:
            scores[index] = score_later_lead(table, own, count, slot, copies)
        else:
            scores[index] = score_first_lead(table, own, count, slot, copies)
