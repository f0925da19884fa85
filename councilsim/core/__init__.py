"""What everything else is built on: errors, codes and frames, findings, blocks, and the contract of a policy."""
