"""The operators of the Materials tool."""
