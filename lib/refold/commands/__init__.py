"""What the `refold` commands do. `cli.py` declares them."""
