"""The demo scene, built in code."""
