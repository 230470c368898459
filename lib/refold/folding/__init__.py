"""ORIGAMI: H-entropy, folds, objectives and the fold tree. Imports nothing else of Refold."""
