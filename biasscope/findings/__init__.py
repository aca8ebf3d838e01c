"""A run's figures in plain sentences."""
