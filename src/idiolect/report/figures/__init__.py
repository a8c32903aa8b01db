"""One module per figure, each with `draw(rows)`, and the style that they share."""
