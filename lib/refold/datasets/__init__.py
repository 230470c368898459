"""Providers' files, and the built-in data, as arrays."""
