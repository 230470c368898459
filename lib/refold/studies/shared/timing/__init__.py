"""The timing experiment, which the chapters on speed, objectives and amortization run."""
