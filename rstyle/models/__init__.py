"""Layer 4: one folder per model."""
