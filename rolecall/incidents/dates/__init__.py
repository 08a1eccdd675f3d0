"""Finds time expressions, attaches them to events and resolves them to calendar dates."""
