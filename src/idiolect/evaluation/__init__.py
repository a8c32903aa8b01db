"""Metrics with their intervals, calibration, and the rows of tables."""
