"""A property assistant over synthetic data, guarded by groundwire."""
