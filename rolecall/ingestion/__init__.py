"""Readers for the input formats and sources of `extract`. The entry point is `rolecall.ingestion.loader`."""
