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

interface Occupant {
  bot: string;
  person: { id: string; name: string } | null;
  autoplay: boolean;
  away: boolean;
}

interface Table {
  match: string;
  deal: number;
  stage: number;
  moment: string;
  scene: Scene;
  log: Entry[];
  options: {
    bids?: string[];
    callable?: string[];
    playable?: string[];
    forced?: string[] | null;
  } | null;
  outcome: Outcome | null;
  seats: Occupant[];
  settings: Record<"single_deal" | "watch" | "shared" | "hints" | "guided" | "paused", boolean>;
  open_deals: number;
  has_next_deal: boolean;
  can_take_back: boolean;
  warnings: string[];
  chance_seconds: number | null;
  offer: string | null;
  lapsed: string | null;
  take_back: { seat: number; waiting: number[] } | null;
  waiting_for: number[];
}

interface Host {
  opponents: Record<string, string>;
  usual_opponents: string;
  rule_choices: Record<string, Rules[string][]>;
  set_aside: string | null;
  unsaved: string | null;
  invitation: { link: string; code: string[]; addresses: string[] } | null;
}

type Person = { id: string; name: string; place: number | null; away: boolean };

interface ServerState {
  you: { id: string; host: boolean } | null;
  presets?: Record<"six" | "classic", Described>;
  news?: { code: string; name: string; time: number } | null;
  next_seats?: number;
  host?: Host | null;
  lobby?: Person[] | null;
  table?: Table | null;
}

interface Message {
  welcome?: { key: string | null };
  starting?: true;
  state?: ServerState;
  elapsed: number;
  reply?: number;
}

interface SavedMatch {
  id: string;
  unreadable?: true;
  started: number;
  attempt?: number;
  seats: number;
  decks: number;
  tricks: number | null;
  bots: string[];
  guests: string[];
  watch: boolean;
  guided: boolean;
  seat: number;
  last_level: string | null;
  levels: string[];
  deals: number;
  open_deals: number;
  won: boolean | null;
}

type PlayedDeal = { date: number; won: boolean; levels: number };
type Listing = { matches: SavedMatch[]; record: Record<string, PlayedDeal[]> };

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
    grade: string;
    lost: number;
    small_losses: number;
    gained: number;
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

interface NewGame {
  length: string;
  opponents: string;
  watch: boolean;
  hints: boolean;
  rules: Rules;
}

type Dialog =
  | { kind: "menu" | "rules" | "people" | "log" | "last_trick" }
  | { kind: "question"; key: string; action: () => void; values?: Values }
  | { kind: "new_game"; form: NewGame }
  | { kind: "summary"; table: Table }
  | { kind: "matches"; listing: Listing | null; deleting: string | null }
  | { kind: "sheet"; deals: Outcome[]; names: string[]; single: boolean }
  | { kind: "complaint"; failure: Failure };

interface Preferences {
  language: "en" | "zh";
  pace: Pace;
  counter: boolean;
  sound: boolean;
  fourColours: boolean;
}

interface State {
  link: "connecting" | "starting" | "open" | "offline" | "unknown" | "removed" | "crowded";
  server: ServerState | null;
  // How far the timed stage had run when the page first heard of it.
  elapsed: number;
  preferences: Preferences;
  width: number;
  hidden: boolean;
  chosen: string[];
  calls: Call[];
  // The bid that a hint has chosen.
  bid: string | null;
  hint: Suggestion[] | null;
  reasons: string[];
  refusal: Failure | null;
  sending: boolean;
  summarySeen: boolean;
  notice: { key: string; values?: Values; failure?: Failure } | null;
  dismissed: string[];
  dialog: Dialog | null;
  review: Review | null;
}

/** What the felt needs, in a live deal or a reviewed one. */
interface Board {
  scene: Scene;
  log: Entry[];
  names: string[];
  captions: Child[];
}

interface Replies {
  hint: { best: Suggestion[]; reasons: string[] };
  name: { key: string } | null;
  matches: Listing;
  export: { text: string; left_out: number | null };
  play_on: { replaced: string[]; was_over: boolean };
  sheet: { deals: Outcome[] };
  review: ReviewedDeal;
  analyse: Analysis;
  [other: string]: unknown;
}
