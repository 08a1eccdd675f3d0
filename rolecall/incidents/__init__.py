"""Dates, places and clustering of events into incidents."""
