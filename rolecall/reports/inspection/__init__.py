"""The views of `rolecall inspect`."""
