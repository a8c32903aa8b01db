"""From source files to the corpus table, its splits and its pairs."""
