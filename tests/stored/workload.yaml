# A review after a coding round, then CI classification and follow-up chat, on one allowance.
assumptions:
  - Failure rates, chances, tokens and effort multipliers are illustrations, not measurements.
ceiling: 12
priced_on: 2026-12-01
efforts: {low: 0.7, medium: 1, high: 1.3, xhigh: 1.7}
tokens: {input: 2000, output: 12000, cache_read: 900000, cache_write: 45000, requests: 20}
steps:
  - {seat: round-report, failure: 0.02, tokens: &one-request {input: 12000, output: 1500}}
  - {seat: design, failure: 0.15, needs: [round-report]}
  - {seat: sequence, failure: 0.15, needs: [round-report]}
  - {seat: decisions, failure: 0.15, needs: [round-report]}
  - {seat: flagged-claude, failure: 0.05, needs: [round-report]}
  - {seat: flagged-codex, failure: 0.05, needs: [round-report]}
  - {seat: flagged-compile, failure: 0.15, needs_any: [flagged-claude, flagged-codex]}
  - {seat: noise, failure: 0.15, needs: [design, sequence, decisions, flagged-compile]}
  - {seat: ci-failure-classification, chance: 0.4, tokens: *one-request}
  - {seat: chat, chance: 0.6, turns: 3, tokens: {input: 500, output: 1500, cache_read: 150000, requests: 3}}
