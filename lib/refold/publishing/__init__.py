"""Papermill runs and the book build."""
