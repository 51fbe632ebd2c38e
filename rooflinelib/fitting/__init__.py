"""From timings to the coefficients of the expected time."""
