"""Showing a result's page within a notebook."""

from html import escape


def embedded(page: str, height: int = 640) -> str:
    """In a frame of its own, so that neither its styles nor a user's text act on the notebook."""
    style = f"width: 100%; height: {height}px; border: 1px solid #bbb; resize: vertical"
    return f'<iframe sandbox title="idiolect" style="{style}" srcdoc="{escape(page)}"></iframe>'
