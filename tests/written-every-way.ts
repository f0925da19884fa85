// Every form that an edit may bring. Les libellés ne sont pas ASCII.
import type { Pick } from './types'

const CHEAP = 'haiku' as const
const STRONG = pick("opus-4.8", /* why not */ `high`)
export const MODEL_PROVIDER = { [CHEAP]: 'claude', "sonnet-5": "claude", 'opus-4.8': 'claude', "gpt-5.5": "codex" } satisfies object
export const PROVIDER_HARNESS: Record<string, string> = Object.freeze({ claude: 'claude-code', codex: 'codex' })

function job(id: string, tier: string, batching: string, rider: boolean, label: string, row?: number) {
  return { id, tier, batching, rider, label, row }
}
function pick(model: string, effort: string): Pick {
  return { model, effort }
}

const FIXED = [job('ingest', 'deterministic', 'none', false, 'Ingest', undefined)]
export const JOB_CATALOGUE = Object.freeze(
  Object.fromEntries(
    ([
      job(
        "titles", // the id
        "light",
        "batched",
        false,
        'Caf\u00e9 \u{1F600} it\'s — ' + "two",
        1,
      ),
      job("round-report", "heavy", "per-call", false, "Report", 0x1),
      job("review", "heavy", "per-call", false, "Review"),
      ...FIXED,
    ] as const).map(entry => [entry.id, entry] as const),
  ),
) as Record<string, unknown>

const review = STRONG
const BOTH = {
  titles: pick('gpt-5.5', 'low'),
  'round-report': { effort: 'low', model: "sonnet-5" },
  review, // shorthand
} as const
const CLAUDE = <Record<string, Pick>>{ review: pick(CHEAP, 'low'), ...BOTH, titles: { ...BOTH.titles, model: CHEAP } }
const CODEX = {
  titles: BOTH["titles"]!,
  "round-report": pick("gpt-5.5", "low"),
  review: (pick("gpt-5.5", "xhigh")) // no comma
}
export const ASSIGNMENT_TABLES = { both: BOTH, 'claude-only': CLAUDE, "codex-only": CODEX }
export const DEFAULT_HARNESS_DEFAULT = { harness: 'codex', model: 'sonnet-5', effort: 'medium' }

export function resolve(id: string) {
  const table = ASSIGNMENT_TABLES.both
  return table[id] ?? (DEFAULT_HARNESS_DEFAULT)
}
