"""The names and sizes of the features. A model file records those that it was trained on.

Features may be added freely. To change what one means, add it under a new name, since stored
models read the old one. Values are float32, and mostly between -2 and 2.
"""

from typing import Annotated, Any

import numpy as np
from numba import from_dtype

from ..engine.constants import CALLS, DECKS, LONGEST_SUIT, OVER, PRINTED_SUITS, SEATS
from ..jit.compiling import array_of

FEATURES_VERSION = 1


def _fields(names: str, size: int = 1) -> list[tuple[Any, ...]]:
    return [(name, "f4", () if size == 1 else size) for name in names.split()]


# What the seat to move knows, whatever it picks.
SITUATION = np.dtype(
    [
        *_fields("phase", OVER),
        *_fields("hand_size nearness_of_end last_trick no_trump no_dealer after_packet"),
        *_fields(
            "level_points bid_copies is_bidder is_dealer is_burier on_dealer_side side_chance"
        ),
        *_fields("known_friends open_calls opponent_points own_points hand_points unseen_points"),
        *_fields("bottom_points"),
        *_fields("past_threshold", 4),
        # The trick
        *_fields("plays_made", SEATS),
        *_fields("lead_width", DECKS),
        *_fields(
            "lead_size lead_is_tractor lead_is_throw lead_is_trump trick_points ruffed bombed"
        ),
        *_fields("winning_strength winner_is_ally winner_on_dealer_side winner_is_dealer"),
        *_fields("no_enemy_beats no_ally_beats nobody_ruffs side_takes_trick enemies_behind"),
        *_fields("led_length led_void led_unseen led_unseen_points owed_width cards_wanted"),
        *_fields("picked has_picks picked_points picks_stand"),
        # The hand
        *_fields("trumps_held trumps_unseen", LONGEST_SUIT),
        *_fields("side_lengths", PRINTED_SUITS),
        *_fields(
            "trump_length trump_unseen_length trump_lead trump_pairs top_trumps best_trump_rank"
        ),
        *_fields("side_winners side_pairs side_voids wide_groups"),
        # The five other seats, in playing order
        *_fields("seat_is_dealer seat_on_dealer_side seat_is_ally seat_is_burier", SEATS - 1),
        *_fields("seat_is_bidder seat_points seat_led_void seat_trump_void seat_voids", SEATS - 1),
        *_fields("seat_trumps_played seat_fed_dealer_side seat_fed_others", SEATS - 1),
        *_fields("seat_side seat_is_winner seat_ruffs seat_shown_trumps", SEATS - 1),
        *_fields("seat_shows_called seat_fed_dealer seat_fed_me", SEATS - 1),
        # The calls
        *_fields("led_called can_join called_held trump_calls"),
        *_fields("call_waits", CALLS),
        # The finish
        *_fields("cards_left", 5),
        *_fields("past_with_trick outlook", 4),
        # What the other hands may hold
        *_fields("threats seat_trumps seat_led_length", SEATS - 1),
        *_fields("holds_off_enemies holds_off_allies"),
    ]
)

# One legal action.
ACTION = np.dtype(
    [
        *_fields("copies held", DECKS),
        *_fields(
            "passes finishes trump strength is_top_plain is_level is_joker points card_points"
        ),
        *_fields("splits_group splits_tractor tractor_length extends completes_move was_shown"),
        *_fields("own_above own_below is_own_best is_own_worst same_unseen"),
        *_fields("above is_master group_above group_is_master next_best_above"),
        *_fields(
            "suit_length makes_void can_empty suit_points suit_pairs suit_masters suit_unseen"
        ),
        *_fields("suit_unseen_points known_ruffers enemy_void ally_void dealer_void"),
        *_fields("called_suit called_card answers_call call_wait holds_called"),
        *_fields("follows_suit takes no_enemy_beats no_ally_beats nobody_ruffs side_takes_trick"),
        *_fields("chance_gain points_gain points_fed unit_stands throw_stands"),
        *_fields("bid_cards bid_pairs bid_gain bid_keeps_trump"),
        *_fields("call_past_own call_buried call_impossible call_same_card call_same_suit"),
        *_fields("void_behind", SEATS - 1),
        *_fields("enemy_no_pair point_density rounds_left suit_stands suit_blanks"),
        *_fields("share_above gap_below group_stands cheapest_taker points_expected"),
        *_fields("opens_call bares_call call_is_last others_shown passed_on"),
        *_fields("threats", SEATS - 1),
        *_fields("holds_off_enemies holds_off_allies safe_alone safe_paired"),
        # The whole lead, if this pick were its last
        *_fields("move_size move_biggest move_points move_is_throw move_is_trump move_leaves"),
        *_fields("move_stands move_wins move_haul empties_allies empties_enemies"),
        *_fields("falls_to_single fallback_points fallback_strength"),
    ]
)

# From the all-seeing state of a deal at rest, for a critic: the deal as a whole.
DEAL = np.dtype(
    [
        *_fields("phase", OVER),
        *_fields("hand_size nearness_of_end no_trump no_dealer bid_copies level_points open_calls"),
        *_fields("opponent_points hand_points bottom_points side_size trump_share"),
        *_fields("past_threshold outlook", 4),
    ]
)

# And each seat. Tiers count cards, or pairs, by how much in the other hands beats them.
SEAT = np.dtype(
    [
        *_fields("side_chance on_dealer_side is_dealer is_burier is_bidder can_swap to_move"),
        *_fields("turns_away next_is_ally last_is_ally points holds_call can_join must_join"),
        *_fields("trump_tiers", 6),
        *_fields("side_tiers", 4),
        *_fields("trump_pair_tiers side_pair_tiers", 3),
        *_fields("trump_mastery best_trump trump_surplus trump_tractors trump_wide trump_points"),
        *_fields(
            "side_mastery cashable safe_pairs side_tractors side_wide safe_points loose_points"
        ),
        *_fields("side_voids shortest_side ruffs ruffable_points long_cards"),
        *_fields("trump_height side_height trump_throw best_throw safe_throw throw_haul"),
    ]
)

Situation = Annotated[Any, from_dtype(SITUATION)]
Situations = Annotated[Any, array_of(SITUATION)]
Action = Annotated[Any, from_dtype(ACTION)]
Actions = Annotated[Any, array_of(ACTION)]
Deal = Annotated[Any, from_dtype(DEAL)]
Deals = Annotated[Any, array_of(DEAL)]
Seat = Annotated[Any, from_dtype(SEAT)]
Seats = Annotated[Any, array_of(SEAT)]
SeatRows = Annotated[Any, array_of(SEAT, 2)]
