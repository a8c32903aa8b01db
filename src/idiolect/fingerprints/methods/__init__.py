"""One module per method, each with `fingerprint(documents, method)`."""
