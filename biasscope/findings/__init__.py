"""A run's figures in plain sentences. A module here registers its studies with `narrate`."""
