"""The Stretch tool: texture offsets that keep features rigid on a deforming mesh."""
