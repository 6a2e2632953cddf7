from brinell.cli import main

main()
