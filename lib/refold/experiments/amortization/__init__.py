"""Amortized folding (section 5.3): the paper's network, and the one that Refold ships."""
