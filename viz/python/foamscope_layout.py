"""The standard layout of views on a capture."""
