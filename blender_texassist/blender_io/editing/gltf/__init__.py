"""Editing .gltf and .glb."""
