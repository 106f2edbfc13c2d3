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
  levels_before: string[];
  levels_after: string[];
  bottom: string[];
  bottom_points: number;
  multiplier: number;
  last_winner: number;
  next_dealer: number;
  match_winners: number[];
}

interface ReviewedDeal {
  deals: number;
  deal: number;
  seat: number;
  own_seat: number | null;
  movers: { name: string; kind: string }[][];
  log: Entry[];
  frames: { move: number; told: number; scene: Scene }[];
  settled: number;
}

interface Judgement {
  number: number;
  move: string;
  best: Suggestion[];
  verdict: "forced" | "same" | "close" | "mistake" | "better";
  chance: number;
  levels: number;
  loss: number;
  noise: number;
  chance_loss: number;
}

type Score = { won: boolean; levels: number; opponent_points: number };
type ModelScore = Score & { other_side: number[] | null; stand_ins: boolean };

interface Analysis {
  judged: Judgement[];
  total: number;
  result: Score | null;
  ending: {
    grades: { grade: string; lost: number; small_losses: number; gained: number }[];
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
  at: number;
}

interface Board {
  scene: Scene;
  log: Entry[];
  names: string[];
  captions: Child[];
}

type Line = Pick<ReviewedDeal, "log" | "frames" | "settled"> & { result: Score };
