"""Answers to a user's case: likelihood ratios with explanations, attribution and profiles."""
