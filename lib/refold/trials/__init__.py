"""The result store, provenance, and running trials locally or on a cluster."""
