"""From a model's scores to answers that carry their uncertainty."""
