"""Trained heads, and the calibration of their scores."""
