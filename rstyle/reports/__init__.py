"""Layer 5: models as tables."""
