# The five lenses of a first review.
assumptions:
  - Failure rates, chances and tokens are illustrations. Rennet publishes none by seat.
  - Every call is gated, as the Model Council's description has it. Rennet's code does not gate the lens seats today.
ceiling: 12
priced_on: 2026-12-01
# Sized so that a first review falls between Rennet's published runs of 1.4 and 27.9 million tokens.
tokens: {input: 2000, output: 12000, cache_read: 900000, cache_write: 45000, requests: 20}
steps:
  - {seat: design, failure: 0.1}
  - {seat: sequence, failure: 0.1}
  - {seat: decisions, failure: 0.1}
  - {seat: flagged-claude, failure: 0.05}
  - {seat: flagged-codex, failure: 0.05}
  - {seat: flagged-compile, failure: 0.1, needs_any: [flagged-claude, flagged-codex]}
  - seat: noise
    failure: 0.1
    needs: [design, sequence, decisions, flagged-compile]
    tokens: {input: 2000, output: 4000, cache_read: 200000, cache_write: 25000, requests: 6}
