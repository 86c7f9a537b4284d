"""Layer 4: R's base graphics for data."""
