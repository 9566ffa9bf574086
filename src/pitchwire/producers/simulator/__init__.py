"""A seeded synthetic league for demos and load tests. Its fixtures have `simulated` set."""

from pitchwire.producers.simulator.simulated_league import simulate_league

__all__ = ["simulate_league"]
