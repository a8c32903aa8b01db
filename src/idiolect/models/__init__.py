"""One module per recipe, each with `load(folder, hardware)`, and the parts they share."""
