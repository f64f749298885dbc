from moothall.adapters.cli.main import main

main()
