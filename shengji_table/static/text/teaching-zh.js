// The Rules page, and the guided deal.
export default {
  rules_in_force: "本页按你正在看的这场牌局的规则编写。",
  rules_aim_title: "目标",
  rules_aim:
    "{seats} 个人打 {decks} 副牌，分成庄家一方和闲家一方，争夺有分的牌。全副共 {all_points} " +
    "分，闲家拿到 {winning_points} 分就赢。",
  rules_five: "5 分",
  rules_ten: "每张 10 分",
  rules_tricks_title: "一轮牌",
  rules_tricks:
    "一人先出，其余的人依次跟同样张数，这叫一轮。手里有这门花色就必须跟。没人出主牌时，" +
    "这门花色最大的牌赢；一样大则先出的赢。赢家拿走这一轮的分，并先出下一轮。",
  rules_trick_example:
    "先出的 ♥A 赢，拿到 ♥5 和 ♥10 的 15 分。♣K 不是这门花色，不能赢，" +
    "它的 10 分也归赢家，共 25 分。",
  rules_levels_title: "级牌和主牌",
  rules_levels:
    "每人都有自己的级数，从 2 开始。每副牌打庄家的级数，这个点数的牌叫级牌。" +
    "主牌大过其他所有牌，包括大小王、所有级牌，以及亮主定下的那门花色。它们合起来算一门，" +
    "在手牌里是淡金色的。其余花色叫副牌。",
  rules_trump_order: "打 7、黑桃是主时，从大到小。♥7、♣7、♦7 一样大。",
  rules_bidding_title: "亮主",
  rules_bidding:
    "亮出相同的级牌，它的花色就是主。张数多的可以反主。" +
    "第一副谁亮得最大谁坐庄。没人亮主，就由底牌里除王以外最大的一张定主。",
  rules_jokers: "亮至少 {count} 张相同的王是无主，这时只有王和级牌是主牌。",
  rules_suit_order_true: "有了庄家以后，张数相同时按大王、小王、♠、♥、♣、♦ 的顺序比。",
  rules_suit_order_false: "有了庄家以后，张数相同时按大王、小王、级牌的顺序比，花色之间不分大小。",
  rules_overturn_own_false: "不能反自己的主，但发牌时可以用同样的牌加固。",
  rules_overturn_own_true: "发牌时，亮主的人可以用更大的牌反自己的主。",
  rules_packet: "每发给你 {count} 张牌可以亮一次，发完后还可以再亮。",
  rules_packet_one: "每发给你一张牌都可以亮，发完后还可以再亮。",
  rules_bid_example: "打 7 时，两张 ♦7 可以反一张 ♠7。",
  rules_bottom_title: "底牌",
  rules_bottom:
    "每人 {hand_size} 张牌，剩下的 {bottom_size} 张是底牌。庄家拿起底牌，再扣下任意 " +
    "{bottom_size} 张。",
  rules_calls: "庄家叫两张牌，比如第一张 ♠A 和第二张 ♥A。",
  rules_calls_one: "庄家叫一张牌，比如第二张 ♥A。",
  rules_swaps_true: "之后谁能亮得更大，就可以炒底：改主、拿底牌、重新扣底。庄家不变。",
  rules_swaps_false: "本场不许炒底。",
  rules_sides_title: "分边",
  rules_teams_called:
    "谁打出那一张，谁就是朋友，连同已得的分一起加入庄家一方。朋友现身之前，闲家的得分只是暂计。" +
    "每一张都算数，庄家自己出的也算；叫的那张若是庄家自己打出，就找不来朋友。如果它一直没出，" +
    "说明在底牌里，最后扣底的人就是朋友。",
  rules_teams_fixed: "固定对家，不找朋友。庄家和隔位而坐的人是一方，其余的人是闲家。",
  rules_call_example: "庄家手里有一张 ♠A，就叫第二张，再先把自己那张打掉。",
  rules_trump_calls_true: "任何牌都可以叫。",
  rules_trump_calls_false: "本场只能叫副牌。",
  rules_shapes_title: "牌型",
  rules_shapes_2:
    "可以出单张，或一对完全相同的牌。同一门花色里点数相连的两对以上叫拖拉机。" +
    "只有同样的牌型才能管住。",
  rules_shapes_3:
    "可以出单张，或几张完全相同的牌。点数相连的两组以上对子或三张叫拖拉机。" +
    "只有同样的牌型才能管住。",
  rules_shapes_4:
    "可以出单张，或几张完全相同的牌。点数相连的两组以上对子、三张或炸弹叫拖拉机。" +
    "只有同样的牌型才能管住，例外是炸弹：它大过同花色的任何其他四张牌。",
  rules_pair: "对子",
  rules_triple: "三张",
  rules_bomb: "炸弹",
  rules_tractor: "拖拉机",
  rules_throws_true:
    "同一门花色的几组牌一起出叫甩牌。只要别人（朋友也算）能用这门花色管住其中一组，就算失败：" +
    "所有人都会看到这些牌，你只能出能被管住的最小一组，其余收回。不罚分。",
  rules_throws_false: "本场不许甩牌，一次只能出其中一种。",
  rules_throw_example: "只要别人有 ♥A，这手甩牌就失败，只能出 ♥K。",
  rules_following_title: "跟牌和毙牌",
  rules_following:
    "先跟同花色，并尽量跟同样的牌型：有对跟对，有拖拉机跟拖拉机。这门花色不够时，用别的牌补足。" +
    "一张都没有时可以毙：用同样牌型的主牌赢下这一轮。不能出的牌会变暗。",
  rules_wider_groups: "三张以上相同的牌不必拆成对子来跟。",
  rules_ruff_example: "黑桃是主。一对黑桃可以毙掉一对 A，两张不成对的黑桃不行。",
  rules_free_trump_bombs_true: "本场的主牌炸弹可以炸任何四张牌，不缺门也行。",
  rules_free_trump_bombs_false: "主牌炸弹大过任何四张副牌，但必须缺这一门才能出。",
  rules_scoring_title: "结算",
  rules_multiplier_doubling:
    "赢最后一轮的人还能拿到底牌的分（闲家拿到叫抠底）：单张 2 倍，对子 4 倍，" +
    "牌型每多一张再翻一倍，最多 64 倍。",
  rules_multiplier_linear:
    "赢最后一轮的人还能拿到底牌的分（闲家拿到叫抠底）：单张 2 倍，对子 4 倍，两连对 8 倍，" +
    "依此类推。",
  rules_next_dealer: "下一副由庄家之后的第一位赢家坐庄。",
  rules_defend_last_level_false: "先打过 {level} 的人赢得整场。",
  rules_defend_last_level_true:
    "级数升到 {level} 为止。必须在庄家一方打赢一副 {level}，才赢得整场。",
  rules_points_heading: "闲家得分",
  rules_result_heading: "结果",
  coach_title: "教学",
  coach_finish: "替我打完",
  coach_points:
    "大家依次出牌，最大的一家拿走这一轮。只有三种牌有分：5 是 5 分，10 和 K 各是 10 分。",
  coach_target: "一共 400 分。有一人坐庄，闲家拿到 160 分就赢；庄家一方要把他们压在 160 分以下。",
  coach_friends: "庄家叫两张牌，谁打出来谁就是朋友，加入庄家一方。在那之前，谁也不知道怎么分边。",
  coach_bid:
    "这一副打 2，所有的 2 都是主牌，大过别的花色。亮出 2，它的花色也成为主，亮得最大的坐庄。请点“亮主”。",
  coach_rebid: "张数多的更大，亮得最大的坐庄。你可以再亮，也可以不要。",
  coach_bidding: "谁亮得最大，谁就定主、坐庄。",
  coach_bury: "你是庄家，多拿了六张底牌（带圆点的）。请扣下任意六张。",
  coach_call: "叫两张牌来找朋友。你们要把其他人压在 160 分以下。",
  coach_first_lead: "由你先出。最大的一家拿走这一轮的 5、10、K。",
  coach_lead: "你赢了上一轮，所以由你先出。",
  coach_follow: "跟同花色、同张数。",
  coach_short: "这门花色有几张出几张，不够的用别的牌补。",
  coach_void: "你没有这门花色了，出什么都可以。金色的是主牌。",
  coach_discard: "你没有这门花色了，出什么都可以。",
  coach_watch_bury: "庄家拿起六张底牌，再扣下任意六张。",
  coach_watch_call: "庄家叫两张牌来找朋友。",
  coach_watch_play: "带金边的牌是这一轮最大的。",
  coach_as_undecided: "打出 {cards} 就是{name}的朋友，否则要帮闲家拿到 160 分。",
  coach_as_friend: "你是{name}的朋友，要把闲家压在 160 分以下。",
  coach_as_opponent: "你是闲家，你们要从{name}手里拿到 160 分。",
  coach_over: "一副牌打完了。“复盘”可以看模型怎么评价每一步，“新牌局”开始正式比赛。",
  reason_bury_void: "这样能扣光一门，以后可以用主牌毙。",
  reason_bury_short: "这样能让副牌变短。",
  reason_bury_points: "只要你们赢下最后一轮，扣下的分就是安全的。",
  reason_call_high: "叫大牌最好，拿到的人会早早打出来。",
  reason_call_after_own: "你手里也有这张牌，自己出的也算数。",
  reason_lead_top: "这门花色里已经没有牌能管住它。",
  reason_lead_friend: "这是你叫的那门花色，可以把朋友引出来。",
  reason_lead_group: "相同的牌很难被管住，因为必须牌型相同。",
  reason_lead_trump: "出主牌，别人也得跟着消耗主牌。",
  reason_lead_away: "这一轮可能会输，但能留下别的牌以后用。",
  reason_follow_win: "这手牌大过前面所有人。",
  reason_follow_ruff: "同样牌型的主牌可以毙掉它。",
  reason_follow_low: "这手牌赢不了，所以不给分。",
  reason_follow_feed: "你们这一方最大，所以垫分。",
  reason_follow_points: "可能会丢一点分，但能留下更有用的牌。",
};
