"""Readers that convert each corpus format to documents."""
