"""One folder a study: a typed config and a seed go in, and a plain result comes out."""
