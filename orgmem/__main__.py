from orgmem.cli.entry import run

run()
