# `idiolect run --show-names`.
show_names: true
