"""What is known about models and their providers, for every kind of policy."""
