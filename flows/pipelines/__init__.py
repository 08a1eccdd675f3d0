"""The order of stages, shared by the flows."""
