"""The two recourse chapters."""
