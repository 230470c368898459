"""`FoldedClassifier` and its scorer make and judge decisions. They are built on `folding`."""
