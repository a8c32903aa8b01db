"""A first look at a corpus: trees, a map, accuracy, marker words and rolling attribution."""
