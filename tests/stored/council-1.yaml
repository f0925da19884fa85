# A made-up council: any providers, models, efforts and scenarios will do.
council: 1
efforts: [quick, careful]
providers:
  cloud: {harness: cloud-cli, models: [big, small]}
  partner: {harness: partner-cli, models: [rival]}
  local: {harness: local-server, models: [tiny]}
scenarios:
  office: {harnesses: [cloud-cli, partner-cli, local-server]}
  cloud-only: {harnesses: [cloud-cli]}
  offline: {harnesses: [local-server]}
default: {model: small, effort: quick}
anchor: answer
seats:
  reply: {job: answer, attempts: 2}
roles:
  assistant: {job: answer, label: Assistant}
jobs:
  answer:
    label: Answer a ticket
    tier: heavy
    live: true
    picks:
      office: {model: big, effort: careful}
      cloud-only: {model: big, effort: careful}
      offline: {model: tiny, effort: careful}
  tag:
    label: Tag a ticket
    tier: light
    live: true
    picks:
      office: {model: rival, effort: quick}
      cloud-only: {model: small, effort: quick}
      offline: {model: tiny, effort: quick}
  dedupe: {label: Merge repeated tickets, tier: deterministic}
