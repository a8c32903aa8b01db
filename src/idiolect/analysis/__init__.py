"""Measurements, as functions of scores and tables."""
