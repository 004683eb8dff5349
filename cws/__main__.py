from cws.cli import run

run()
