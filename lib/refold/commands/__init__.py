"""One module per command. Each defines `command`, which `cli.py` imports when it is run."""
