"""The benchmarks, one module each. `declaration` says what such a module holds."""
