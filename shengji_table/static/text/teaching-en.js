// The Rules page, and the guided deal.
export default {
  rules_in_force: "This page follows the house rules of the match that you are looking at.",
  rules_aim_title: "The aim",
  rules_aim:
    "{seats} people play with {decks} decks, in two sides: the dealer's, and the opponents. " +
    "Both try to win the cards that score. There are {all_points} points in all. The opponents " +
    "win the deal with {winning_points} or more.",
  rules_five: "5 points",
  rules_ten: "10 points each",
  rules_tricks_title: "Tricks",
  rules_tricks:
    "One player leads, and the others each play as many cards. That is a trick. You must play " +
    "the suit that was led, if you have it. The highest card of that suit wins, unless someone " +
    "plays a trump; of equal cards, the first wins. The winner takes the points in the trick, " +
    "and leads the next.",
  rules_trick_example:
    "The first ♥A wins, and takes 15 points. The ♣K is of another suit, so it cannot win, but " +
    "its 10 points go to the winner too: 25 in all.",
  rules_levels_title: "Levels and trumps",
  rules_levels:
    "Every player has a level, which starts at 2. A deal is played at the dealer's level, and " +
    "the cards of that rank are its level cards. Trumps beat all other cards. They are the " +
    "jokers, all the level cards, and one suit chosen by bidding. Together they count as one " +
    "suit, tinted gold in your hand. The other suits are side suits.",
  rules_trump_order:
    "Spades are trump at level 7, from strongest to weakest. The ♥7, ♣7 and ♦7 are equal.",
  rules_bidding_title: "Bidding",
  rules_bidding:
    "To bid, show identical level cards: their suit becomes trump. More cards beat fewer. " +
    "In the first deal, " +
    "the highest bidder becomes the dealer. If nobody bids, the biggest of the spare cards, " +
    "jokers aside, sets the trump.",
  rules_jokers:
    "Identical jokers, {count} at least, bid no-trump. Then only jokers and level cards are " +
    "trumps.",
  rules_suit_order_true:
    "Once there is a dealer, as many cards also win in the order big joker, little joker, ♠, " +
    "♥, ♣, ♦.",
  rules_suit_order_false:
    "Once there is a dealer, as many cards also win in the order big joker, little joker, any " +
    "suit. The suits are equal.",
  rules_overturn_own_false:
    "You cannot overturn your own bid, but may add to it while cards are dealt.",
  rules_overturn_own_true:
    "While cards are dealt, you may replace your own bid with any that would beat it.",
  rules_packet:
    "You may bid after every {count} cards that you are dealt, and again when all are dealt.",
  rules_packet_one:
    "You may bid after every card that you are dealt, and again when all are dealt.",
  rules_bid_example: "At level 7, two ♦7 overturn one ♠7.",
  rules_bottom_title: "The bottom",
  rules_bottom:
    "Each player gets {hand_size} cards. The {bottom_size} left over are the bottom. The " +
    "dealer picks them up, and buries any {bottom_size} cards face down in their place.",
  rules_calls: "The dealer calls two cards, such as the first ♠A and the second ♥A to be played.",
  rules_calls_one: "The dealer calls one card, such as the second ♥A to be played.",
  rules_swaps_true:
    "Then anyone with a higher bid may swap: they change the trump, take the bottom and bury " +
    "again. The dealer stays the dealer.",
  rules_swaps_false: "At this table, nobody may take the bottom after that.",
  rules_sides_title: "Sides",
  rules_teams_called:
    "Whoever plays that copy is a friend, and joins the dealer's side with all the points that " +
    "they have taken. Until then, nobody knows the sides, so the opponents' total is " +
    "provisional. Every copy counts, the dealer's own too, and a called copy that the dealer " +
    "plays brings no friend. If it is never played, it lies in the bottom, and whoever buried " +
    "last is the friend.",
  rules_teams_fixed:
    "Sides are fixed. The dealer's side is the dealer, and every second player after them. " +
    "Nobody calls cards.",
  rules_call_example: "A dealer who holds one ♠A calls the second, and leads their own first.",
  rules_trump_calls_true: "Any card may be called.",
  rules_trump_calls_false: "At this table, only side-suit cards may be called.",
  rules_shapes_title: "What may be led",
  rules_shapes_2:
    "Lead one card, or a pair of identical cards. A tractor is two or more pairs of " +
    "neighbouring ranks in one suit. Only the same shape can beat a lead.",
  rules_shapes_3:
    "Lead one card, or identical cards of one suit. A tractor is two or more pairs or triples " +
    "of neighbouring ranks. Only the same shape can beat a lead.",
  rules_shapes_4:
    "Lead one card, or identical cards of one suit. A tractor is two or more pairs, triples or " +
    "bombs of neighbouring ranks. Only the same shape can beat a lead, except that a bomb " +
    "beats any other four cards of its suit.",
  rules_pair: "Pair",
  rules_triple: "Triple",
  rules_bomb: "Bomb",
  rules_tractor: "Tractor",
  rules_throws_true:
    "Leading several of these at once, in one suit, is a throw. It fails if any other hand, " +
    "even a friend's, could beat a part of it in that suit. Then everyone sees the cards, you " +
    "must lead the smallest part that could be beaten, and you keep the rest. It costs no " +
    "points.",
  rules_throws_false: "At this table, a lead is just one of these: there are no throws.",
  rules_throw_example: "If anyone holds a ♥A, this throw fails, and only the ♥K is led.",
  rules_following_title: "Following and ruffing",
  rules_following:
    "Follow with the suit that was led, and match its shape as far as you can: a pair for a " +
    "pair, a tractor for a tractor. When the suit runs out, add any cards. With none of the " +
    "suit, you may ruff: trumps in the lead's shape beat it. The table dims the cards that you " +
    "cannot play.",
  rules_wider_groups: "You never have to split three or more identical cards to make a pair.",
  rules_ruff_example: "Spades are trump. A pair of them ruffs the aces; two odd spades would not.",
  rules_free_trump_bombs_true:
    "At this table, a bomb of trumps may be played on any four cards, even if you hold the " +
    "suit.",
  rules_free_trump_bombs_false:
    "A bomb of trumps beats any four side-suit cards, but only if you have none of their suit.",
  rules_scoring_title: "Scoring",
  rules_multiplier_doubling:
    "The last trick's winner also takes the points in the bottom: ×2 if a single was led, ×4 " +
    "for a pair, and twice as much for each further card of the shape, up to ×64.",
  rules_multiplier_linear:
    "The last trick's winner also takes the points in the bottom: ×2 if a single was led, ×4 " +
    "for a pair, ×8 for a tractor of two pairs, and so on.",
  rules_next_dealer: "The next dealer is the first winner after this one.",
  rules_defend_last_level_false: "Whoever first goes past level {level} wins the match.",
  rules_defend_last_level_true:
    "Nobody climbs past level {level}. To win the match, win a deal at that level on the " +
    "dealer's side.",
  rules_points_heading: "Opponents' points",
  rules_result_heading: "Result",
  coach_title: "Guide",
  coach_finish: "Finish it for me",
  coach_points:
    "Everyone plays cards in turn, and the highest take that trick. Only three ranks score: each 5 is worth 5 points, and each 10 or king is worth 10.",
  coach_target:
    "There are 400 points. One player becomes the dealer, and the opponents win if they take 160. The dealer's side wins by keeping them under that.",
  coach_friends:
    "The dealer names two cards. Whoever plays one becomes a friend, and joins the dealer's side. Until then, nobody knows the sides.",
  coach_bid:
    "This deal is played at level 2, so every 2 is a trump, and beats other suits. Showing 2s makes their suit trump too, and the biggest bid deals. Press Bid.",
  coach_rebid: "More cards beat fewer, and the biggest bid deals. You may bid again, or pass.",
  coach_bidding: "The biggest bid names the trump suit, and makes its bidder the dealer.",
  coach_bury: "As the dealer you picked up six more cards, marked with dots. Bury any six.",
  coach_call: "Call two cards, to find your friends. Together you must keep the others under 160.",
  coach_first_lead: "You lead. The highest play takes the trick's 5s, 10s and kings.",
  coach_lead: "You won that trick, so you lead.",
  coach_follow: "Follow suit, with as many cards.",
  coach_short: "Play all that you have of the suit that was led, and add any others.",
  coach_void: "You have none of the suit that was led, so play anything. Gold cards are trumps.",
  coach_discard: "You have none of the suit that was led, so play anything.",
  coach_watch_bury: "The dealer picks up the six spare cards, and buries any six.",
  coach_watch_call: "The dealer calls two cards, to find friends.",
  coach_watch_play: "The cards edged in gold take the trick.",
  coach_as_undecided: "Play {cards} to join {name}, or help the opponents to 160.",
  coach_as_friend: "You joined {name}: keep the others under 160.",
  coach_as_opponent: "You are against {name}, and your side needs 160.",
  coach_over:
    "That was a whole deal. Review shows what the model thinks of each move, and New game " +
    "starts a real match.",
  reason_bury_void: "They empty a suit, so you can trump it later.",
  reason_bury_short: "They shorten your side suits.",
  reason_bury_points: "Buried points are safe as long as your side wins the last trick.",
  reason_call_high: "Top cards make the best calls, since their holders play them early.",
  reason_call_after_own: "You hold some copies, and yours count too.",
  reason_lead_top: "Nothing left in this suit can beat these cards.",
  reason_lead_friend: "This is a suit that you called, so it invites your friend out.",
  reason_lead_group: "Identical cards are hard to beat, since only the same shape can.",
  reason_lead_trump: "A trump makes everyone else spend one too.",
  reason_lead_away: "It may lose this trick, but keeps your other cards for later.",
  reason_follow_win: "These cards beat all that has been played.",
  reason_follow_ruff: "Trumps in the lead's shape beat it.",
  reason_follow_low: "These cards will not win, and they give away no points.",
  reason_follow_feed: "Your side is winning the trick, so you add points.",
  reason_follow_points: "It risks some points, to keep cards that are worth more later.",
};
