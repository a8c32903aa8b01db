"""From texts to model input."""
