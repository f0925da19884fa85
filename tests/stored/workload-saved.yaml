assumptions: ['Failure rates, chances, tokens and effort multipliers are illustrations, not measurements.']
ceiling: 12
priced_on: '2026-12-01'
efforts: {low: 0.7, medium: 1.0, high: 1.3, xhigh: 1.7}
steps:
- seat: round-report
  failure: 0.02
  tokens: {input: 12000, output: 1500, cache_read: 0, cache_write: 0, requests: 1}
- seat: design
  failure: 0.15
  needs: [round-report]
  tokens: {input: 2000, output: 12000, cache_read: 900000, cache_write: 45000, requests: 20}
- seat: sequence
  failure: 0.15
  needs: [round-report]
  tokens: {input: 2000, output: 12000, cache_read: 900000, cache_write: 45000, requests: 20}
- seat: decisions
  failure: 0.15
  needs: [round-report]
  tokens: {input: 2000, output: 12000, cache_read: 900000, cache_write: 45000, requests: 20}
- seat: flagged-claude
  failure: 0.05
  needs: [round-report]
  tokens: {input: 2000, output: 12000, cache_read: 900000, cache_write: 45000, requests: 20}
- seat: flagged-codex
  failure: 0.05
  needs: [round-report]
  tokens: {input: 2000, output: 12000, cache_read: 900000, cache_write: 45000, requests: 20}
- seat: flagged-compile
  failure: 0.15
  needs_any: [flagged-claude, flagged-codex]
  tokens: {input: 2000, output: 12000, cache_read: 900000, cache_write: 45000, requests: 20}
- seat: noise
  failure: 0.15
  needs: [design, sequence, decisions, flagged-compile]
  tokens: {input: 2000, output: 12000, cache_read: 900000, cache_write: 45000, requests: 20}
- seat: ci-failure-classification
  chance: 0.4
  tokens: {input: 12000, output: 1500, cache_read: 0, cache_write: 0, requests: 1}
- seat: chat
  chance: 0.6
  turns: 3
  tokens: {input: 500, output: 1500, cache_read: 150000, cache_write: 0, requests: 3}
