"""Providers' files, and the embedded data, as arrays."""
