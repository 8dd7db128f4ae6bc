"""Which texts count as evidence, and the values that they hold."""
