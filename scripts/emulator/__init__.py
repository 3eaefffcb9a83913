"""The parts of scripts/test-cluster."""
