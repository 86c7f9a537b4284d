"""Layer 1: numbers, vectors, matrices and tables as R prints them; figures; progress."""
