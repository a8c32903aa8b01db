"""What else a text's features tell of its author: groups, readability and classifiers."""
