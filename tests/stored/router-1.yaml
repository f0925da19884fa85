router: 1
jobs:
  chat:
    - anthropic/claude-sonnet-4-6
    - share:
        - {model: gpt-5, provider: azure, effort: low, weight: 3}
        - {model: gpt-5, weight: 1}
