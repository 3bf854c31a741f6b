"""The Layers tool: a stack of materials, each shown through its masks."""
