"""The result store, provenance, and running trials on the local cores."""
