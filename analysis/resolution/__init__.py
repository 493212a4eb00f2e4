"""Which gaps between models a benchmark resolves, and how many items the rest would need."""
