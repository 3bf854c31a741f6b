"""The Materials tool: guessing the materials of a scene from a few examples."""
