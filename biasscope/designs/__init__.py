"""From a prompt or a design to the probes that a study asks."""
