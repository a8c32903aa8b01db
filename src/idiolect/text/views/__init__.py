"""What a model is shown of a text: one module per view, each with `view(texts, reader)`."""
