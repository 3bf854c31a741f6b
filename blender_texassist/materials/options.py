"""A scene's settings, as the engine takes them."""

from dataclasses import dataclass
from pathlib import Path

import bpy

from ..blender_io import stored
from ..blender_io.meshes.bvh import BvhCaster
from ..engine.assign.analysis import Method
from ..engine.assign.paper.probes import ProbeSettings
from ..engine.assign.paper.ranker import MatchSettings
from ..engine.errors import TexAssistError
from ..engine.geometry.rays import CasterFactory, EmbreeCaster, embree_available
from ..runtime.helper_process import PACKAGE
from .source_paths import source_path


@dataclass(frozen=True)
class Options:
    method: Method
    matching: MatchSettings
    threshold: float
    vary_copies: bool
    sources: tuple[Path, ...]


def _prefers_bvhtree() -> bool:
    addon = bpy.context.preferences.addons.get(PACKAGE)
    return addon is not None and addon.preferences.rays == "BVHTREE"


def chosen_caster() -> CasterFactory:
    return EmbreeCaster if embree_available() and not _prefers_bvhtree() else BvhCaster


def probe_settings(scene: bpy.types.Scene) -> ProbeSettings:
    settings = scene.texassist
    return ProbeSettings(settings.voxel_size, settings.disc_radius, settings.reach)


def options_of(scene: bpy.types.Scene, sources: tuple[Path, ...] | None = None) -> Options:
    """Read a scene's settings. `sources`, if given, replace those that the scene remembers."""
    settings = scene.texassist
    if sources is None:
        sources = tuple(map(source_path, settings.sources))
        if missing := next((path for path in sources if not path.exists()), None):
            raise TexAssistError(
                f"This scene's guesses come from {missing}, which is gone. Transfer from where it "
                "is now, or remove it under Other Files and keep its guesses with Confirm."
            )
    stored.check_version({"version": settings.version}, f'The scene "{scene.name}"')
    return Options(
        Method(chosen_caster(), probe_settings(scene) if settings.method == "PAPER" else None),
        MatchSettings(settings.gamma, settings.tau, settings.rounds),
        settings.threshold,
        settings.vary_copies,
        sources,
    )


def objects_in_scope(context: bpy.types.Context) -> list[bpy.types.Object] | None:
    """What the panel's Scope names; None for the whole scene."""
    settings = context.scene.texassist
    if settings.scope == "SELECTION":
        objects = context.view_layer.objects
        chosen = [obj for obj in objects if obj.select_get() or obj.mode == "EDIT"]
        if not chosen:
            raise TexAssistError("The scope is Selection, and no meshes are selected.")
        return chosen
    if settings.scope == "COLLECTION":
        if settings.collection is None:
            raise TexAssistError("The scope is Collection, and none is chosen.")
        return list(settings.collection.all_objects)
    return None
