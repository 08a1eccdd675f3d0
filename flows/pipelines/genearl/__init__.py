"""The steps of GenEARL and of its baselines."""
