"""Files, git, documents, tables and TypeScript. Nothing here knows what a policy is."""
