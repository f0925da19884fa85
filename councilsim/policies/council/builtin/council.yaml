# Rennet's Model Council (Rai Butera), with the jobs and picks of its revision 52920b74.
# Those are very probably under FSL-1.1-MIT, and not MIT: see NOTICE.
# The labels are councilsim's own. They and `live` are model-labelled, `live` from Rennet's call sites:
# false means that no caller was found.
council: 1
efforts: [low, medium, high, xhigh]
providers:
  claude:
    harness: claude-code
    models: [haiku, sonnet-5, opus-4.8]
    vendor_ids: {haiku: claude-haiku-4-5, sonnet-5: claude-sonnet-5, opus-4.8: claude-opus-4-8}
  codex:
    harness: codex
    models: [gpt-5.5, gpt-5.6-sol, gpt-5.6-terra, gpt-5.6-luna]
scenarios:
  both:
    harnesses: [claude-code, codex]
    column: dual
  claude-only:
    harnesses: [claude-code]
    column: claudeOnly
  codex-only:
    harnesses: [codex]
    column: codexOnly
default: {model: sonnet-5, effort: medium}
anchor: decomposition-proposal
seats:
  round-report: {job: round-report}
  design: {job: lens-draft, attempts: 2}
  sequence: {job: lens-draft, attempts: 2}
  decisions: {job: lens-draft, attempts: 2}
  flagged-claude: {job: lens-draft-flagged, provider: claude}
  flagged-codex: {job: lens-draft-flagged, provider: codex}
  flagged-compile: {job: lens-draft-flagged, attempts: 2}
  noise: {job: lens-draft-noise, attempts: 2}
  chat: {job: orchestrator-chat, if_missing: falls-back}
roles:
  lens-workers: {job: lens-draft, label: Lens Drafters}
  second-seat:
    job: lens-draft-flagged
    label: Flagged Second Seat
    shows:
      both: {model: gpt-5.6-sol, effort: high}
  orchestrator: {job: orchestrator-chat, label: Orchestrator}
jobs:
  chunk-titles:
    label: Title each chunk of a change
    tier: light
    batching: batched
    row: 1
    live: false
    picks:
      both: {model: gpt-5.6-luna, effort: low}
      claude-only: {model: haiku, effort: low}
      codex-only: {model: gpt-5.6-luna, effort: low}
  claim-extraction:
    label: Pull out the claims that a change makes
    tier: light
    batching: batched
    row: 2
    live: false
    picks:
      both: {model: gpt-5.6-luna, effort: low}
      claude-only: {model: haiku, effort: low}
      codex-only: {model: gpt-5.6-luna, effort: low}
  noise-narration:
    label: Describe the low-signal edits
    tier: light
    batching: batched
    row: 3
    live: false
    picks:
      both: {model: gpt-5.6-luna, effort: low}
      claude-only: {model: haiku, effort: low}
      codex-only: {model: gpt-5.6-luna, effort: low}
  noise-pattern-proposal:
    label: Suggest patterns that mark edits as noise
    tier: light
    batching: batched
    row: 4
    live: false
    picks:
      both: {model: gpt-5.6-luna, effort: low}
      claude-only: {model: haiku, effort: low}
      codex-only: {model: gpt-5.6-luna, effort: low}
  publish-comment-prose:
    label: Word the comments to be published
    tier: light
    batching: batched
    row: 5
    live: true
    picks:
      both: {model: gpt-5.6-luna, effort: low}
      claude-only: {model: haiku, effort: low}
      codex-only: {model: gpt-5.6-luna, effort: low}
  rollup-narration:
    label: Describe a group of chunks
    tier: light
    batching: batched
    row: 6
    live: false
    picks:
      both: {model: gpt-5.6-luna, effort: low}
      claude-only: {model: haiku, effort: low}
      codex-only: {model: gpt-5.6-luna, effort: low}
  pr-body-draft:
    label: Draft a pull request's description
    tier: light
    batching: batched
    row: 7
    live: true
    picks:
      both: {model: gpt-5.6-luna, effort: low}
      claude-only: {model: haiku, effort: low}
      codex-only: {model: gpt-5.6-luna, effort: low}
  disposition-triage:
    label: Sort the reviewer's dispositions
    tier: light
    batching: batched
    row: 8
    live: false
    picks:
      both: {model: gpt-5.6-luna, effort: medium}
      claude-only: {model: haiku, effort: low}
      codex-only: {model: gpt-5.6-luna, effort: medium}
  disposition-relevance-judge:
    label: Judge whether a disposition still applies
    tier: light
    batching: batched
    row: 27
    live: false
    picks:
      both: {model: gpt-5.6-luna, effort: medium}
      claude-only: {model: haiku, effort: low}
      codex-only: {model: gpt-5.6-luna, effort: medium}
  inferred-test-mapping:
    label: Guess which tests cover which code
    tier: light
    batching: batched
    row: 9
    live: false
    picks:
      both: {model: gpt-5.6-luna, effort: medium}
      claude-only: {model: haiku, effort: low}
      codex-only: {model: gpt-5.6-luna, effort: medium}
  committed-spec-requirement-extraction:
    label: List the requirements in a committed spec
    tier: light
    batching: batched
    row: 10
    live: false
    picks:
      both: {model: gpt-5.6-luna, effort: medium}
      claude-only: {model: haiku, effort: low}
      codex-only: {model: gpt-5.6-luna, effort: medium}
  delta-rereview-summary:
    label: Sum up what changed since the last review
    tier: light
    batching: batched
    row: 11
    live: true
    picks:
      both: {model: gpt-5.6-luna, effort: medium}
      claude-only: {model: haiku, effort: low}
      codex-only: {model: gpt-5.6-luna, effort: medium}
  finding-dedupe:
    label: Merge findings that say the same thing
    tier: light
    batching: batched
    row: 12
    live: false
    picks:
      both: {model: gpt-5.6-terra, effort: low}
      claude-only: {model: sonnet-5, effort: low}
      codex-only: {model: gpt-5.6-terra, effort: low}
  claim-canonicalisation:
    label: Put claims in one standard form
    tier: light
    batching: batched
    row: 13
    live: false
    picks:
      both: {model: gpt-5.6-terra, effort: low}
      claude-only: {model: sonnet-5, effort: low}
      codex-only: {model: gpt-5.6-terra, effort: low}
  comment-refinement:
    label: Polish a reviewer's comment
    tier: light
    batching: batched
    row: 14
    live: true
    picks:
      both: {model: gpt-5.6-terra, effort: medium}
      claude-only: {model: sonnet-5, effort: medium}
      codex-only: {model: gpt-5.6-terra, effort: medium}
  handoff-bundle-composition:
    label: Assemble the handoff to a coding agent
    tier: light
    batching: batched
    row: 15
    live: true
    picks:
      both: {model: gpt-5.6-terra, effort: medium}
      claude-only: {model: sonnet-5, effort: medium}
      codex-only: {model: gpt-5.6-terra, effort: medium}
  ci-failure-classification:
    label: Classify a CI failure
    tier: light
    batching: batched
    row: 28
    live: true
    picks:
      both: {model: gpt-5.6-luna, effort: low}
      claude-only: {model: haiku, effort: low}
      codex-only: {model: gpt-5.6-luna, effort: low}
  related-context-retrieval:
    label: Find context related to the change
    tier: light
    batching: batched
    row: 31
    live: true
    picks:
      both: {model: gpt-5.6-luna, effort: low}
      claude-only: {model: haiku, effort: low}
      codex-only: {model: gpt-5.6-luna, effort: low}
  decomposition-skeleton:
    label: Sketch how the change divides
    tier: heavy
    batching: per-call
    row: 18
    live: false
    picks:
      both: {model: sonnet-5, effort: low}
      claude-only: {model: sonnet-5, effort: low}
      codex-only: {model: gpt-5.6-terra, effort: medium}
  decomposition-proposal:
    label: Propose how the change divides
    tier: heavy
    batching: per-call
    row: 19
    live: false
    picks:
      both: {model: opus-4.8, effort: high}
      claude-only: {model: opus-4.8, effort: high}
      codex-only: {model: gpt-5.6-sol, effort: high}
  decision-why:
    label: Explain the reason for a decision
    tier: heavy
    batching: session-rider
    rider: true
    row: 19
    live: false
    picks:
      both: {model: opus-4.8, effort: high}
      claude-only: {model: opus-4.8, effort: high}
      codex-only: {model: gpt-5.6-sol, effort: high}
  claim-requirement-mapping:
    label: Match claims to requirements
    tier: heavy
    batching: session-rider
    rider: true
    row: 19
    live: false
    picks:
      both: {model: opus-4.8, effort: high}
      claude-only: {model: opus-4.8, effort: high}
      codex-only: {model: gpt-5.6-sol, effort: high}
  derived-spec-extraction:
    label: Extract a spec that the change implies
    tier: heavy
    batching: session-rider
    rider: true
    row: 19
    live: false
    picks:
      both: {model: opus-4.8, effort: high}
      claude-only: {model: opus-4.8, effort: high}
      codex-only: {model: gpt-5.6-sol, effort: high}
  spec-derivation:
    label: Derive a spec from the code
    tier: heavy
    batching: per-call
    row: 20
    live: false
    picks:
      both: {model: opus-4.8, effort: high}
      claude-only: {model: opus-4.8, effort: high}
      codex-only: {model: gpt-5.6-sol, effort: high}
  finding-generation:
    label: Look for faults in the change
    tier: heavy
    batching: per-call
    row: 21
    live: false
    picks:
      both: {model: sonnet-5, effort: medium}
      claude-only: {model: sonnet-5, effort: medium}
      codex-only: {model: gpt-5.6-sol, effort: high}
  finding-generation-decisions-claims:
    label: Look for faults in decisions and claims
    tier: heavy
    batching: per-call
    row: 21
    live: false
    picks:
      both: {model: opus-4.8, effort: high}
      claude-only: {model: opus-4.8, effort: high}
      codex-only: {model: gpt-5.6-sol, effort: high}
  comprehension-ordering:
    label: Order the change for reading
    tier: heavy
    batching: per-call
    row: 22
    live: false
    picks:
      both: {model: gpt-5.6-terra, effort: medium}
      claude-only: {model: sonnet-5, effort: low}
      codex-only: {model: gpt-5.6-luna, effort: medium}
  anomaly-spotting:
    label: Spot what is out of place
    tier: heavy
    batching: per-call
    row: 23
    live: false
    picks:
      both: {model: gpt-5.6-terra, effort: medium}
      claude-only: {model: sonnet-5, effort: medium}
      codex-only: {model: gpt-5.6-terra, effort: medium}
  orchestrator-chat:
    label: Answer in the review's chat
    tier: heavy
    batching: per-call
    row: 24
    live: true
    picks:
      both: {model: sonnet-5, effort: medium}
      claude-only: {model: sonnet-5, effort: medium}
      codex-only: {model: gpt-5.6-terra, effort: medium}
  adjudication:
    label: Settle findings that conflict
    tier: heavy
    batching: per-call
    row: 25
    live: false
    picks:
      both: {model: opus-4.8, effort: high}
      claude-only: {model: opus-4.8, effort: high}
      codex-only: {model: gpt-5.6-sol, effort: high}
  self-consistency:
    label: Check an answer against repeats of itself
    tier: heavy
    batching: per-call
    row: 26
    live: false
    picks:
      both: {model: opus-4.8, effort: xhigh}
      claude-only: {model: opus-4.8, effort: xhigh}
      codex-only: {model: gpt-5.6-sol, effort: xhigh}
  project-scout:
    label: Survey a project
    tier: heavy
    batching: per-call
    row: 32
    live: true
    picks:
      both: {model: sonnet-5, effort: medium}
      claude-only: {model: sonnet-5, effort: medium}
      codex-only: {model: gpt-5.6-terra, effort: medium}
  lens-draft:
    label: Draft the Design, Sequence and Decisions lenses
    tier: heavy
    batching: per-call
    row: 31
    live: true
    picks:
      both: {model: opus-4.8, effort: high}
      claude-only: {model: opus-4.8, effort: high}
      codex-only: {model: gpt-5.6-sol, effort: high}
  lens-draft-flagged:
    label: Review for the Flagged lens and compile it
    tier: heavy
    batching: per-call
    row: 33
    live: true
    picks:
      both: {model: sonnet-5, effort: medium}
      claude-only: {model: sonnet-5, effort: medium}
      codex-only: {model: gpt-5.6-sol, effort: high}
  lens-draft-noise:
    label: Draft the Noise lens
    tier: light
    batching: batched
    row: 34
    live: true
    picks:
      both: {model: gpt-5.6-luna, effort: low}
      claude-only: {model: haiku, effort: low}
      codex-only: {model: gpt-5.6-luna, effort: low}
  board-post-process:
    label: Tidy a drafted board
    tier: light
    batching: per-call
    row: 35
    live: false
    picks:
      both: {model: gpt-5.6-terra, effort: medium}
      claude-only: {model: sonnet-5, effort: medium}
      codex-only: {model: gpt-5.6-terra, effort: medium}
  round-report:
    label: Classify what a coding round did
    tier: heavy
    batching: per-call
    row: 36
    live: true
    picks:
      both: {model: sonnet-5, effort: low}
      claude-only: {model: sonnet-5, effort: low}
      codex-only: {model: gpt-5.6-terra, effort: low}
  diff-ingest: {label: Read a diff, tier: deterministic, batching: none}
  patchset-immutability: {label: Keep patchsets fixed, tier: deterministic, batching: none}
  github-pr-ingest: {label: Read a GitHub pull request, tier: deterministic, batching: none}
  harness-discovery: {label: Find the installed harnesses, tier: deterministic, batching: none}
  decomposition-floor: {label: Divide the change by rule, tier: deterministic, batching: none}
  mechanical-classification: {label: Mark mechanical edits, tier: deterministic, batching: none}
  deterministic-test-mapping: {label: Match tests to code by rule, tier: deterministic, batching: none}
  context-reach: {label: Work out how far context extends, tier: deterministic, batching: none}
  blast-radius-signal: {label: Measure how much a change touches, tier: deterministic, batching: none}
  spec-source-discovery: {label: Find spec files, tier: deterministic, batching: none}
  rsp-validation: {label: Validate RSP documents, tier: deterministic, batching: none}
  noise-checker: {label: Check noise labels by rule, tier: deterministic, batching: none}
  anomaly-arithmetic: {label: Compute anomaly figures, tier: deterministic, batching: none}
  canvas-projection: {label: Lay out the canvas, tier: deterministic, batching: none}
  disposition-fold: {label: Fold dispositions into state, tier: deterministic, batching: none}
  fuzzy-lineage-matcher: {label: Follow code across patchsets, tier: deterministic, batching: none}
  prompt-assembly: {label: Build prompts, tier: deterministic, batching: none}
  context-pipeline: {label: Gather a turn's context, tier: deterministic, batching: none}
  base-branch-snapshot: {label: Snapshot the base branch, tier: deterministic, batching: none}
  orchestrator-primer: {label: Brief the chat, tier: deterministic, batching: none}
  route-plan-budget-gate: {label: Hold a plan to its budget, tier: deterministic, batching: none}
  publish-pipeline: {label: Publish a review, tier: deterministic, batching: none}
  settings-resolver: {label: Resolve settings, tier: deterministic, batching: none}
  home-surface-polling: {label: Refresh the home page, tier: deterministic, batching: none}
  live-narrative-feed: {label: Stream progress messages, tier: deterministic, batching: none}
  council-calibration-read: {label: Read calibration data, tier: deterministic, batching: none}
