// The Rules page, and the guided deal.
export default {
  rules_in_force: "This page follows the house rules of the match at the table.",
  rules_aim_title: "The aim",
  rules_aim:
    "Six people play with four decks, in two sides: the dealer's, and the opponents. Both try " +
    "to win the cards that score. There are 400 points in all. The opponents win the deal with " +
    "160 or more.",
  rules_five: "5 points",
  rules_ten: "10 points each",
  rules_tricks_title: "Tricks",
  rules_tricks:
    "One player leads, and the other five each play as many cards. That is a trick. You must " +
    "play the suit that was led, if you have it. The highest card of that suit wins, unless " +
    "someone plays a trump; of equal cards, the first wins. The winner takes the points in the " +
    "trick, and leads the next.",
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
    "To bid, show identical level cards: their suit becomes trump. Three or four identical " +
    "jokers bid no-trump, where only jokers and level cards are trumps. More cards beat fewer. " +
    "Once there is a dealer, as many cards also win in the order big joker, little joker, ♠, " +
    "♥, ♣, ♦. You cannot overturn your own bid, but may add to it while cards are dealt. In " +
    "the first deal, the highest bidder becomes the dealer. If nobody bids, the biggest of the " +
    "six spare cards, jokers aside, sets the trump.",
  rules_packet:
    "You may bid after every {count} cards that you are dealt, and again when all are dealt.",
  rules_packet_one:
    "You may bid after every card that you are dealt, and again when all are dealt.",
  rules_bid_example: "At level 7, two ♦7 overturn one ♠7.",
  rules_bottom_title: "The bottom",
  rules_bottom:
    "Each player gets 35 cards. The six left over are the bottom. The dealer picks them up, " +
    "and buries any six cards face down in their place.",
  rules_swaps_true:
    "Then anyone with a higher bid may swap: they change the trump, take the bottom and bury " +
    "again. The dealer stays the dealer.",
  rules_swaps_false: "At this table, nobody may take the bottom after that.",
  rules_sides_title: "Sides",
  rules_teams_called:
    "The dealer calls two cards, such as the first ♠A and the second ♥A to be played. Whoever " +
    "plays that copy is a friend, and joins the dealer's side with all the points that they " +
    "have taken. Until then, nobody knows the sides, so the opponents' total is provisional. " +
    "Every copy counts, the dealer's own too, and a called copy that the dealer plays brings " +
    "no friend. If it is never played, it lies in the bottom, and whoever buried last is the " +
    "friend.",
  rules_teams_fixed:
    "Sides are fixed, three against three. The dealer's side is the dealer, and the players " +
    "two and four seats on. Nobody calls cards.",
  rules_call_example: "A dealer who holds one ♠A calls the second, and leads their own first.",
  rules_trump_calls_true: "Any card may be called.",
  rules_trump_calls_false: "At this table, only side-suit cards may be called.",
  rules_shapes_title: "What may be led",
  rules_shapes:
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
    "pair, a tractor for a tractor. You never have to split a triple or a bomb. When the suit " +
    "runs out, add any cards. With none of the suit, you may ruff: trumps in the lead's shape " +
    "beat it. The table dims the cards that you cannot play.",
  rules_ruff_example: "Spades are trump. A pair of them ruffs the aces; two odd spades would not.",
  rules_free_trump_bombs_true:
    "At this table, a bomb of trumps may be played on any four cards, even if you hold the " +
    "suit.",
  rules_free_trump_bombs_false:
    "A bomb of trumps beats any four side-suit cards, but only if you have none of their suit.",
  rules_scoring_title: "Scoring",
  rules_multiplier_doubling:
    "The last trick's winner also takes the points in the bottom: ×2 if a single was led, ×4 " +
    "for a pair, ×8 for a triple, and so on up to ×64.",
  rules_multiplier_linear:
    "The last trick's winner also takes the points in the bottom: ×2 if a single was led, ×4 " +
    "for a pair, ×6 for a triple, and so on.",
  rules_match:
    "The next dealer is the first winner after this one. Whoever first goes past level {level} " +
    "wins the match.",
  rules_points_heading: "Opponents' points",
  rules_result_heading: "Result",
  coach_title: "Guide",
  coach_finish: "Finish it for me",
  coach_bid:
    "This deal is played at level 2, so every 2 is a trump. Showing 2s makes their suit trump " +
    "as well, and in a first deal makes you the dealer. Make your biggest bid.",
  coach_bury:
    "As the dealer you pick up six more cards, marked with dots, and bury any six. Weak cards " +
    "from short suits are best. Six are chosen for you: press Bury.",
  coach_call:
    "Now call two cards. Whoever plays them becomes your friend. Your side must keep the " +
    "others under 160 points. Press Call.",
  coach_first_lead:
    "You lead the first trick. The others must follow suit, and the highest play takes the 5s, " +
    "10s and kings in it, which are the points. Press Play.",
  coach_lead:
    "You won that trick, so you lead. Pairs and runs of pairs are hard to beat, since only the " +
    "same shape can. Play the suggested cards, or choose your own.",
  coach_follow:
    "Follow suit with as many cards as were led: dimmed cards are not allowed. Give points to " +
    "a friend who is winning, and keep them from an opponent.",
  coach_void:
    "You have none of the suit that was led, so you may play anything. Gold cards are trumps: " +
    "in the same shape as the lead, they win the trick.",
  coach_watch:
    "Watch the others play. The gold label marks who is winning the trick, and the bar shows " +
    "the opponents' points.",
  coach_over:
    "That was a whole deal. Review shows what the model thinks of each move, and New game " +
    "starts a real match.",
};
