"""From trial results to statistics, verdicts, tables and figures."""
