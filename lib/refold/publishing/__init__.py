"""Run the notebooks with papermill, and build the book."""
