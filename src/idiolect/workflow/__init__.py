"""What the rules need: the plan of a study, code digests, locks and downloads."""
