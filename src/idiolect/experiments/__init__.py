"""The experiments, one module or small package each. `base` says what such a module holds.

Numbered tables and figures are those of Zhu & Jurgens (2021).
"""
