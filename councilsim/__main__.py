"""`python -m councilsim` runs the command line."""

from councilsim.cli import main

main()
