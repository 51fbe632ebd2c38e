"""One result with other values: over a grid, and at the edge of what fits."""
