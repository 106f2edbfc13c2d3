// What the server sends (see room/state.py), and the page's one state.

type Child = import("preact").ComponentChildren;
type Rules = Record<string, string | number | boolean>;
// With the numbers that follow from them.
type Described = Rules &
  Record<"seats" | "decks" | "calls" | "bottom_size" | "packet_size" | "winning_points", number>;
type Pace = "slow" | "normal" | "fast" | "instant";
type Values = Record<string, Child>;

type HeldCard = { id: string; card: string; trump: boolean };
type Play = { seat: number; cards: string[] };
type Call = { card: string; copy: number; gone?: number };
type Suggestion = { move: string; probability: number };
type Failure = { code: string; cards?: string[]; [value: string]: unknown };

interface Scene {
  rules: Described;
  seat: number;
  phase: "bid" | "swap" | "bury" | "call" | "play" | "over";
  dealing: boolean;
  turn: number | null;
  level: string;
  levels: string[];
  trump: string | null;
  dealer: number | null;
  bid: Play | null;
  flipped: string | null;
  burier: number | null;
  calls: Call[];
  dealer_side: number[];
  points: number[];
  opponent_points: number;
  provisional: boolean;
  hand: HeldCard[];
  hands: HeldCard[][] | null;
  bottom: string[] | null;
  tricks: number;
  trick: Play[];
  trick_points: number;
  winner: number | null;
  last_trick: { plays: Play[]; winner: number; points: number } | null;
  unseen: Record<string, number>;
  voids: string[][];
}

interface Entry {
  kind: string;
  seat: number;
  cards: string[];
  trick: number;
  points?: number;
  led?: string[];
  own_calls?: string[];
}

interface Outcome {
  level: string;
  trump: string | null;
  dealer: number;
  burier: number;
  buried_calls: Call[];
  dealer_side: number[];
  dealer_won: boolean;
  opponent_points: number;
  points: number[];
  level_gains: number[];
  climbs: number[];
  fixed_teams: boolean;
  levels_before: string[];
  levels_after: string[];
  bottom: string[];
  bottom_points: number;
  multiplier: number;
  last_winner: number;
  next_dealer: number;
  match_winners: number[];
}

type Mover = { name: string; kind: string };
type Frame = { move: number; told: number; scene: Scene };

interface ReviewedDeal {
  deals: number;
  deal: number;
  seat: number;
  own_seat: number | null;
  movers: Mover[][];
  log: Entry[];
  frames: Frame[];
  settled: number;
}

/** Each pair is the mean after the better move, and after the one that was made. */
interface Reason {
  kind: string;
  means: [number, number];
  points: [number, number] | null;
  cards: string[];
  suit: string | null;
}

interface Judgement {
  number: number;
  move: string;
  best: Suggestion[];
  verdict: "forced" | "same" | "close" | "mistake" | "better" | "unjudged";
  by: Mover;
  reasons: Reason[];
  chance: number | null;
  levels: number | null;
  loss: number;
  noise: number;
  chance_loss: number;
}

type Score = { won: boolean; levels: number; opponent_points: number };
type ModelScore = Score & { other_side: number[] | null; stand_ins: boolean };

type Grade = Record<"lost" | "small_losses" | "gained" | "moves", number> & {
  grade: string;
  by: Mover;
};

interface Analysis {
  judge: { name: string; untrained: boolean };
  judged: Judgement[];
  total: number;
  result: Score | null;
  ending: {
    grades: Grade[];
    model: ModelScore | null;
  } | null;
}

interface Review {
  match: string;
  opened: boolean;
  // What is asked for. It differs from `shown` only while that loads.
  deal: number | null;
  seat: number | null;
  shown: ReviewedDeal | null;
  loading: boolean;
  analysis: Analysis | null;
  line: ShownLine | null;
  at: number;
}

/** What the felt needs, in a live deal or a reviewed one. */
interface Board {
  scene: Scene;
  log: Entry[];
  names: string[];
  captions: Child[];
  // The viewer has no side.
  onlooker: boolean;
}

type Line = Pick<ReviewedDeal, "log" | "frames" | "settled"> & { result: Score };
type ShownLine = Line & { judgement: Judgement; at: number };
