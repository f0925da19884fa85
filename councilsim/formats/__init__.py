"""Files and git revisions to policies and cases, and back."""
