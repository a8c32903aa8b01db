"""One module per source format, named as in a study's `format` setting."""
