"""Utilities for files, hashes, URLs and terminals."""
