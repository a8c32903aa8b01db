"""The study of individual writing style."""
