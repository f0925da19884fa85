# Assumed, for the example.
anthropic:claude-sonnet-5: [tools, vision]
claude:opus-4.8: [tools, vision]
codex:gpt-5.5: [tools]
small-local: []
