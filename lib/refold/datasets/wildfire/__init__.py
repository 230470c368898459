"""Fire records and rasters on a weekly grid, after the FIRE! data set of Poli et al. (2023)."""
