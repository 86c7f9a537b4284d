"""Layer 0: checks, errors, options, typed vectors, the random stream and shared numerics."""
