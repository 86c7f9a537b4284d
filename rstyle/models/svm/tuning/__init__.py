"""Choosing a model's parameters by their error on held-out rows."""
