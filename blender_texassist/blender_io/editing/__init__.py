"""Changing the materials of a model file, and nothing else in it.

The file's geometry never passes through Blender's importers or exporters. An editor reads it as
plain meshes, `staging.py` puts those in the scene to be guessed, and the editor writes what changed
into the file's own structure. Only materials go through Blender, on specimens.
"""
