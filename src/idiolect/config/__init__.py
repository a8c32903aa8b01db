"""The settings of a study: their types, their layers and their checks."""
