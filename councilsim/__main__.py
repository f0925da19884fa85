from councilsim.cli import main

main()
