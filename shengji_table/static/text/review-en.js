// The review. It speaks from the reviewed seat, as "we".
export default {
  review_loading: "Opening the deal…",
  review_progress: "The model is going over your moves: {done} of {total}…",
  deal_number: "Deal {deal}",
  leave_review: "Leave",
  play_on: "Play on",
  previous: "Previous move",
  next: "Next move",
  chance: "Chance of winning",
  expected_levels: "Expected levels",
  levels_help:
    "Levels are those that this seat's side gains, less those that the other side does. The " +
    "numbers under the graphs are tricks.",
  review_value: "Chance of winning {chance} · expected levels {levels}",
  review_result: "Result: {score}",
  model_scored: "Played again from the first lead, with the model in this seat: {score}.",
  model_other_side: "The sides came out differently there: the dealer's was {names}.",
  model_stand_ins:
    "Other players differed too: the model stood in for people, and nobody searched.",
  grade: "Grade",
  grade_clean: "No move was a clear mistake.",
  grade_lost: "The mistakes gave up {levels} levels in all.",
  grade_small_losses: "Smaller slips, none clear by itself, gave up {levels}.",
  grade_gained: "Moves better than the model's gained {levels}. They do not change the grade.",
  grade_help: "A gives up less than 0.1 levels, B 0.5, C 1 and D 2.",
  worst_moves: "Worst moves",
  all_moves: "Every choice",
  verdict_forced: "The only legal move",
  verdict_same: "Same as the model",
  verdict_close: "No clear difference from {best}",
  verdict_mistake:
    "Mistake: {best} was worth {loss} ± {noise} levels more (chance of winning {chance})",
  verdict_better: "Better than the model's {best}, by {loss} ± {noise} levels",
  verdict_unjudged: "Not judged: too few deals could be imagined that fit what this seat had seen",
  score_true: "won, {levels}, {points}",
  score_false: "lost, {levels}, {points}",
  level_count: "worth {levels} levels",
  level_count_one: "worth {levels} level",
  scored_opponents: "opponents {points} points",
  scored_us: "we scored {points}",
  scored_them: "they scored {points}",
  grade_of: "{name}, {count} moves",
  grade_of_one: "{name}, 1 move",
  judged_by: "Judged by {name}.",
  played: "Played",
  played_as: "{name} played",
  advised: "Model",
  next_mistake: "Next mistake",
  show_line: "Show the model's line",
  try_from: "Try it from here",
  leave_line: "Back to the deal",
  line_title: "One line of many.",
  line_help:
    "Step through {best} and what may follow, on the real cards. The verdict rests on hundreds of deals, and this one may go either way.",
  line_result: "This line: {score}.",
  line_real: "The real deal: {score}.",
  better_move: "the better move",
  played_move: "the move played",
  suit_S: "spades",
  suit_H: "hearts",
  suit_C: "clubs",
  suit_D: "diamonds",
  suit_trump: "trumps",
  why_unclear: "No one reason stands out: the loss is spread over the rest of the deal.",
  why_takes:
    "With {best} our side takes this trick {with} of the time, against {without} with {move}. On average that brings {points_with} points, against {points_without}.",
  why_ruffed_now:
    "After {move} the other side wins this trick by a ruff {without} of the time, against {with} with {best}. On average they take {points_without} points in it, against {points_with}.",
  why_gives:
    "After {move} the other side takes {without} points in this trick on average, against {with} with {best}.",
  why_feeds:
    "With {best} our side takes {with} points in this trick on average, against {without} with {move}.",
  why_throw_fails: "The throw fails {without} of the time.",
  why_leads_next:
    "With {best} this hand leads the next trick {with} of the time, against {without} with {move}. Our side takes {points_with} points in that one on average, against {points_without}.",
  why_keeps:
    "Keep {cards} for later: that wins {with} points on average, against {without} after {move}.",
  why_ruffs_later:
    "With {best} this hand later ruffs {suit} for {with} points on average, against {without} with {move}.",
  why_ruffed_later:
    "After {move} the other side later ruffs {suit} for {without} points on average, against {with} with {best}.",
  why_takes_later:
    "With {best} our side takes {with} points on average when {suit} are led later, against {without} with {move}.",
  why_gives_later:
    "After {move} the other side takes {without} points on average when {suit} are led later, against {with} with {best}.",
  why_digs:
    "With {best} our side scores {with} points from the bottom on average, against {without} with {move}.",
  why_saves:
    "After {move} the other side scores {without} points from the bottom on average, against {with} with {best}.",
  why_digs_last:
    "With {best} our side wins the last trick {with} of the time, against {without} with {move}. On average the bottom then brings {points_with} points, against {points_without}.",
  why_saves_last:
    "With {best} our side wins the last trick and keeps the bottom {with} of the time, against {without} with {move}. On average the bottom costs {points_with} points, against {points_without}.",
  why_deals:
    "With {best} this hand becomes the dealer {with} of the time, against {without} with {move}.",
  why_joins:
    "With {best} this hand ends on the dealer's side {with} of the time, against {without} with {move}.",
  why_stays_out:
    "After {move} this hand ends on the dealer's side {without} of the time, against {with} with {best}. It does better among the opponents.",
  why_buries:
    "With {best} this hand is the last to take the bottom and bury {with} of the time, against {without} with {move}.",
  why_friends:
    "With {best} the dealer finds {with} friends on average, against {without} with {move}.",
  why_dealers_friends:
    "With {best} the dealer finds {with} friends on average, against {without} with {move}, so our side is larger.",
  why_trumps:
    "With {best} this hand plays with {with} trumps on average, against {without} with {move}.",
};
