"""One module per recipe, each with `load(folder, device)`, and the parts they share."""
