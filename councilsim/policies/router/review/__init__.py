"""What is wrong with a router, and what a change to it does."""
