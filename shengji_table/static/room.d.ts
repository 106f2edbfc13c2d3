// The room as the server describes it, and the page's own state.

interface Occupant {
  bot: string;
  sees_all: boolean;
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
  settings: Record<"single_deal" | "watch" | "shared" | "hints" | "guided" | "paused", boolean> & {
    returns_to: string | null;
  };
  open_deals: number;
  has_next_deal: boolean;
  can_take_back: boolean;
  warnings: string[];
  bots_failed: boolean;
  timed: boolean;
  chance_seconds: number | null;
  awaited: number[];
  offer: string | null;
  lapsed: string | null;
  take_back: { seat: number; waiting: number[]; kept: number } | null;
  waiting_for: number[];
}

interface Host {
  opponents: Record<string, string>;
  named: string[];
  all_seeing: string[];
  usual_opponents: string;
  rule_choices: Record<string, Rules[string][]>;
  set_aside: string | null;
  unsaved: string | null;
  invitation: { link: string; code: string[]; addresses: string[] } | null;
}

interface Person {
  id: string;
  name: string;
  // Where they sit, and whose hand they have in this deal. These differ until a move takes effect.
  place: number | null;
  holds: number | null;
  autoplay: boolean;
  away: boolean;
  // They gave the name of an absent guest, and the host has yet to say that it is they.
  returning: boolean;
}

interface ServerState {
  you: { id: string; host: boolean } | null;
  presets?: Record<"six" | "classic", Described>;
  news?: { code: string; name: string; time: number } | null;
  game?: Described;
  under_way?: "alone" | "shared" | null;
  host?: Host | null;
  people?: Person[];
  table?: Table | null;
}

interface Message {
  welcome?: { key: string | null };
  starting?: true;
  state?: ServerState;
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
  fixed_teams: boolean;
  guests: { name: string; seat: number }[];
  watch: boolean;
  guided: boolean;
  seat: number | null;
  last_level: string | null;
  levels: string[];
  deals: number;
  open_deals: number;
  winners: number[] | null;
}

type PlayedDeal = { date: number; won: boolean; levels: number };
type Listing = { matches: SavedMatch[]; record: Record<string, PlayedDeal[]> };

interface Sheet {
  deals: { outcome: Outcome; people: string[][]; own_seat: number | null }[];
  single: boolean;
}

interface NewGame {
  length: string;
  opponents: string;
  bots: Record<number, string | undefined>;
  watch: boolean;
  hints: boolean;
  rules: Rules;
}

type Dialog =
  | { kind: "menu" | "rules" | "people" | "log" | "last_trick" }
  | { kind: "seat"; seat: number }
  | { kind: "question"; key: string; action: () => void; values?: Values }
  | { kind: "new_game"; form: NewGame }
  | { kind: "summary"; table: Table }
  | { kind: "matches"; listing: Listing | null; deleting: string | null }
  | { kind: "sheet"; sheet: Sheet }
  | { kind: "complaint"; failure: Failure };

interface Preferences {
  language: "en" | "zh";
  pace: Pace;
  counter: boolean;
  sound: boolean;
  fourColours: boolean;
}

interface State {
  link:
    | "connecting"
    | "starting"
    | "open"
    | "offline"
    | "unknown"
    | "uninvited"
    | "removed"
    | "crowded";
  server: ServerState | null;
  // Names the timed step, while this page's time for it runs.
  chance: string | null;
  // The step has outlasted its time, since some page has not shown it.
  late: boolean;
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
  // The news whose turn it is.
  announced: Entry | null;
  // A guided match's id, and the last of its opening lessons that has been read.
  lessonRead: string;
  notice: { key: string; values?: Values; failure?: Failure } | null;
  dismissed: string[];
  dialog: Dialog | null;
  review: Review | null;
}

interface Replies {
  hint: { best: Suggestion[]; reasons: string[] };
  name: { key: string } | null;
  matches: Listing;
  export: { text: string; left_out: number | null };
  play_on: { replaced: string[]; was_over: boolean };
  sheet: Sheet;
  review: ReviewedDeal;
  analyse: Analysis;
  line: Line;
  [other: string]: unknown;
}
