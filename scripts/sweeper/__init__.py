"""What stands behind scripts/sweep."""
