"""Wildfire management (section 5.1 and appendix B.1)."""
