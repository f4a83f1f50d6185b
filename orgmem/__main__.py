from orgmem.cli.main import run

run()
