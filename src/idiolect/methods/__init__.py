"""Methods of authorship verification, one module each. `base` says what such a module holds."""
