"""Timings of the objectives, each beside its baselines in the same run."""
