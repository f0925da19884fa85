"""Speed targets, each a ratio measured side by side in one run. Run them with `make bench`."""
