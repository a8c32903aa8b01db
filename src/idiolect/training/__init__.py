"""One module per recipe, each with `train(task, settings)`, and the parts they share."""
