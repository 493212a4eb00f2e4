"""Figures, a module per topic. They draw results and compute nothing."""
