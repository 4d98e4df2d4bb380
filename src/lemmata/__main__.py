from lemmata.checks.cli import main

main()
