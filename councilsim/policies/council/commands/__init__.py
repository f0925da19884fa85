"""The commands that only a council has. Each imports what it needs when it runs, so that `--help` is quick."""
