"""Layer 3: text to terms to model frame to design; and the `Call:` line."""
