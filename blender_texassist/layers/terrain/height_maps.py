"""Opening a height map as a terrain."""

from pathlib import Path
from zipfile import BadZipFile

import bpy
import numpy as np

from ...blender_io.files.scene_files import start_empty
from ...blender_io.images import load_image, pixels_of, removed_after
from ...blender_io.meshes.shapes import corner_vertices, indexed_mesh
from ...engine.arrays import Floats
from ...engine.errors import TexAssistError
from ...engine.terrain.grids import grid_mesh

ARRAYS = (".npy", ".npz")
PICTURES = (".png", ".tif", ".tiff", ".exr", ".jpg", ".jpeg")
_USUAL_RELIEF = 0.08  # of the width
_NO_DATA = -9999  # and below, in elevation files


def _heights(path: Path) -> Floats:
    """Read heights, with row 0 in the south. In a file, the first row is the north edge."""
    if path.suffix.lower() in PICTURES:
        with removed_after(load_image(path, is_data=True)) as image:
            return pixels_of(image)[..., 0]
    try:
        loaded = np.load(path)
        grids = {"": loaded} if isinstance(loaded, np.ndarray) else dict(loaded)
    except (OSError, ValueError, EOFError, BadZipFile) as error:
        raise TexAssistError(f"{path} cannot be read: {error}") from error
    names = [name for name, grid in grids.items() if grid.ndim == 2 and grid.dtype.kind in "iuf"]
    if len(names) != 1 and "elevation" not in names:
        raise TexAssistError(
            f'{path} must hold one grid of numbers, or one named "elevation". It has {len(names)}.'
        )
    return grids["elevation" if "elevation" in names else names[0]][::-1]


def open_height_map(path: Path, cell: float | None, z_scale: float | None) -> float:
    """Start a new file with the height map as a mesh, and return the width of a cell.

    By default, that is one that gives the terrain usual slopes.
    """
    start_empty()
    heights = _heights(path).astype(np.float64)
    heights[heights <= _NO_DATA] = np.nan
    known = heights[np.isfinite(heights)]
    is_picture = path.suffix.lower() in PICTURES and known.max(initial=0) <= 1
    z_scale = z_scale or (100.0 if is_picture else 1.0)
    relief = np.ptp(known) * z_scale if len(known) else 0.0
    cell = cell or float(f"{relief / _USUAL_RELIEF / max(heights.shape):.2g}") or 1.0
    vertices, quads, uv = grid_mesh(heights * z_scale, cell)
    mesh = indexed_mesh(path.stem, vertices, quads)
    mesh.uv_layers.new().uv.foreach_set(
        "vector", uv.astype(np.float32)[corner_vertices(mesh)].ravel()
    )
    mesh.shade_smooth()
    bpy.context.scene.collection.objects.link(bpy.data.objects.new(path.stem, mesh))
    return cell
