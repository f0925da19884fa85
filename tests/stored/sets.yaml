cheap-light:
  tier:
    light:
      both: {model: haiku}
  task:
    comment-refinement:
      both: {model: sonnet-5}
sol-drafts:
  task:
    lens-draft:
      both: {model: gpt-5.6-sol}
    round-report: {effort: medium}     # every scenario
