// What the dashboard reads of the API. docs/openapi.yaml has all of it.

type Html = import("preact").ComponentChildren;
type Outcome = "completed" | "failed" | "cancelled" | "incomplete" | "in_progress";

interface Usage {
  input_tokens: number | null;
  output_tokens: number | null;
  total_tokens: number | null;
  cached_tokens: number | null;
  cache_write_tokens: number | null;
  reasoning_tokens: number | null;
}

interface Figures {
  outcome: Outcome;
  usage: Usage;
  start_ms: number;
  duration_ms: number;
  spans: number;
  agents: number;
  generations: number;
  tools: number;
  errors: number;
  loops: number;
  cost: number | null;
  cost_partial: boolean;
  scores: Score[];
}

type CostSource = "configured" | "reported" | "list";

interface Score {
  id: string;
  name: string;
  value?: number;
  label?: string;
  comment?: string;
  span_id?: string;
  session_id?: string;
}

interface Session {
  id: string;
  status: "idle" | "failed" | "in_progress";
  error: string | null;
  agent: { id: string; name: string | null; model: string };
  metadata: Record<string, string>;
  turngate: Figures & { turns: number };
}

interface Turn {
  id: string;
  agent_id: string;
  error: { message: string } | null;
  turngate: Figures & {
    trace_id: string;
    metadata: Record<string, string>;
    model: string | null;
    alerts: string[];
    question: string | null;
    answer: string | null;
  };
}

interface Match {
  session: Session;
  turn: Turn;
  span_id: string | null;
  matching_turns: number;
}

interface Step {
  span_id: string;
  name: string;
  type: "agent" | "generation" | "tool" | "other";
  outcome: Outcome;
  offset_ms: number;
  duration_ms: number;
  parent_span_id?: string;
  below?: string;
  agent_span_id?: string;
  agent_id?: string;
  agent_name?: string;
  agent_type?: "root" | "subagent";
  model?: string;
  provider?: string;
  usage?: Usage;
  tool_name?: string;
  tool_type?: string;
  server_label?: string;
  activity?: "retrieval" | "embedding";
  error?: string;
  preview?: string | null;
  cost?: number;
  cost_partial?: boolean;
  cost_source?: CostSource;
  repeats?: number;
  critical?: { offset_ms: number; duration_ms: number }[];
}

interface Part {
  type: string;
  content?: string;
  name?: string | null;
  arguments?: string | null;
  response?: string | null;
}

interface Message {
  role: string;
  parts: Part[];
}

interface Content {
  instructions: string | null;
  input: Message[];
  output: Message[];
  arguments: string | null;
  result: string | null;
  mcp_call: Record<string, string | null> | null;
  truncated?: boolean;
  images: number;
  error?: string | null;
  changes?: { previous_span_id: string | null; new_instructions: boolean; new_input: number[] };
}

interface Access {
  keyed: boolean;
  store: boolean;
  can_write: boolean;
  receiver: { scheme: string; port: number; here: boolean } | null;
  projects: { id: string; trace_export: boolean }[];
}

interface Arrivals {
  sources: { service: string; scope: string; spans: number; recognised: number; last_ms: number }[];
  refusals: { path: string; status: number; cause: string; count: number; last_ms: number }[];
}

interface GatewayStatus {
  version: string;
  refusing: string | null;
  disk: {
    used_bytes: Record<string, number>;
    max_journal_bytes: number;
    free_bytes: number;
    min_free_bytes: number;
    seconds_left: number | null;
  };
  exporters: {
    name: string;
    lag_bytes: number;
    lag_seconds: number;
    parked: number;
    parked_refusal: string | null;
    last_error: string | null;
    last_error_ms: number | null;
  }[];
}

interface Sums {
  from_ms: number;
  count: number;
  failed: number;
  input_tokens: number | null;
  output_tokens: number | null;
  p50_ms: number | null;
  p95_ms: number | null;
  p99_ms: number | null;
  cost: number | null;
  cost_partial: boolean;
}

interface Overview {
  from_ms: number;
  until_ms: number;
  total: Sums;
  points: Sums[];
}

interface UsageRow extends Omit<Sums, "from_ms" | "count"> {
  name: string | null;
  turns: number;
  calls: number;
  failure_rate: number | null;
  cached_tokens: number | null;
  total_tokens: number | null;
  cost_sources: CostSource[];
  scores: Record<string, number>;
}

interface UsageReport {
  data: UsageRow[];
  rows: number;
  next: string | null;
  total: UsageRow;
}

interface Route {
  page: string;
  session?: string;
  turn?: string;
  step?: string;
  query: Record<string, string>;
}

/** A stretch of time, or of the timeline's axis. */
interface Stretch {
  from: number;
  to: number;
}

/** One line of the tree: a turn, a step, or several steps folded into one. */
interface Row {
  key: string;
  kind: "turn" | "step" | "fold";
  turn: Turn;
  number: number;
  steps: Step[];
  depth: number;
  /** Undefined if it has nothing to open. */
  open?: boolean;
  /** In the event list, the agent whose step it is. */
  owner?: Step;
}
