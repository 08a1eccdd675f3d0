"""Finds place names, resolves them in a gazetteer, and assigns a place to each event."""
