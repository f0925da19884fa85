"""The project file, and the reading of the inputs that it names, now and at a base in git."""
