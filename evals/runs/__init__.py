"""Run suites, hold them to their gates, and write the results."""
