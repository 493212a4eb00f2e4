"""One ranking from many benchmarks that overlap, differ in scale and were not all run."""

from analysis.balancing.ranking import Balance, balance
from analysis.balancing.simulation import simulate_benchmarks
from analysis.balancing.table import BenchmarkTable

__all__ = ["Balance", "BenchmarkTable", "balance", "simulate_benchmarks"]
