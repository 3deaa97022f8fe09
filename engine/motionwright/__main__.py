"""`python -m motionwright`."""

from .cli.main import main

main()
