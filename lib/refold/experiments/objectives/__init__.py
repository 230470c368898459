"""How good a partition each objective finds."""
