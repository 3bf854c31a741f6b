"""The operators of the Layers tool."""
