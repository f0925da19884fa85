# A review after a coding round: the round report, then the lenses.
assumptions:
  - Failure rates, chances and tokens are illustrations. Rennet publishes none by seat.
  - Every call is gated, as the Model Council's description has it. Rennet's code does not gate the lens seats today.
ceiling: 12
priced_on: 2026-12-01
# Sized so that a first review falls between Rennet's published runs of 1.4 and 27.9 million tokens.
tokens: {input: 2000, output: 12000, cache_read: 900000, cache_write: 45000, requests: 20}
steps:
  - seat: round-report
    failure: 0.02
    tokens: {input: 12000, output: 1500}
  - {seat: design, failure: 0.1, needs: [round-report]}
  - {seat: sequence, failure: 0.1, needs: [round-report]}
  - {seat: decisions, failure: 0.1, needs: [round-report]}
  - {seat: flagged-claude, failure: 0.05, needs: [round-report]}
  - {seat: flagged-codex, failure: 0.05, needs: [round-report]}
  - {seat: flagged-compile, failure: 0.1, needs_any: [flagged-claude, flagged-codex]}
  - seat: noise
    failure: 0.1
    needs: [design, sequence, decisions, flagged-compile]
    tokens: {input: 2000, output: 4000, cache_read: 200000, cache_write: 25000, requests: 6}
