"""In the window, the tests' own helpers import the installed extension under its usual name."""

import sys
from importlib import import_module

PACKAGE = "bl_ext.user_default.texassist"

if PACKAGE in sys.modules:
    for name in (
        "materials.faces.mesh_state",
        "materials.faces.palette",
        "blender_io.nodes.graph",
        "engine.terrain.grids",
    ):
        import_module(f"{PACKAGE}.{name}")
    for name in [x for x in sys.modules if x.startswith(PACKAGE)]:
        sys.modules[name.replace(PACKAGE, "blender_texassist")] = sys.modules[name]
