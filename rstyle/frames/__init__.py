"""Layer 2: frames, factors and tables; reading and writing files; the bundled data."""
