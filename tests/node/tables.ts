import type { Job, Pick } from "./types";

const MODEL_PROVIDER: Record<string, string> = { haiku: "claude", "opus-4.8": "claude", "gpt-5.5": "codex" };
const PROVIDER_HARNESS = { claude: "claude-code", codex: "codex" };
const CHEAP = "haiku";

function job(jobId: string, tier: string, batching: string, sessionRider: boolean, label: string, row?: number): Job {
  const numbered = row === undefined ? {} : { row };
  return { jobId, tier, batching, sessionRider, label, ...numbered };
}

const pick = (model: string, effort: string): Pick => ({ model, effort });

export const JOB_CATALOGUE = Object.freeze(
  Object.fromEntries(
    ([
      job("titles", "light", "batched", false, "Titles", 1),
      job("review", "heavy", "per-call", false, "Review", 2),
      job("ingest", "deterministic", "none", false, "Ingest"),
    ] as Job[]).map((entry) => [entry.jobId, entry]),
  ),
);

const BOTH = { titles: pick("gpt-5.5", "low"), review: pick("opus-4.8", "high") };
const CLAUDE_ONLY = { ...BOTH, titles: pick(CHEAP, "low") };
const CODEX_ONLY = { titles: pick("gpt-5.5", "medium"), review: pick("gpt-5.5", "high") };

export const ASSIGNMENT_TABLES = { both: BOTH, "claude-only": CLAUDE_ONLY, "codex-only": CODEX_ONLY };
export const DEFAULT_HARNESS_DEFAULT = { harness: "claude-code", model: "haiku", effort: "medium" };

export function resolve(id: string, scenario: string) {
  const job = JOB_CATALOGUE[id];
  const chosen = ASSIGNMENT_TABLES[scenario]?.[id] ?? DEFAULT_HARNESS_DEFAULT;
  return { tier: job.tier, harness: PROVIDER_HARNESS[MODEL_PROVIDER[chosen.model]] };
}
