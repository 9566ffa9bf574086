"""Services, data paths and evaluations that the tests and the benchmarks share."""
