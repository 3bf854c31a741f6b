"""Sorting one folder's files into texture sets, by their names alone."""

import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from .map_names import MapName, read_map_name

# What a material needs, and the roles that can give it. The first that a set has is taken.
_USES = (
    ("colour", "diffuse"),
    ("normal", "normal_dx", "unmarked_normal"),
    ("roughness", "packed", "unreal_packed", "gloss"),
    ("metallic", "packed", "unreal_packed"),
    ("height", "bump"),
    ("opacity",),
    ("emission",),
)
_SIZE = re.compile(r"(\d+(?:\.\d+)?) ?x ?\d+(?:\.\d+)? ?(mm|cm|m)(?![a-z])", re.IGNORECASE)
_METRES = {"mm": 0.001, "cm": 0.01, "m": 1.0}


class TextureSet(NamedTuple):
    name: str
    maps: dict[str, str]  # by role, the path of each file that is used
    preview: str
    tags: tuple[str, ...]
    width: float  # in metres; 0 if the set does not state it


class _Notes(NamedTuple):
    name: str = ""
    tags: tuple[str, ...] = ()
    width: float = 0.0


def find_sets(folder: Path, files: Sequence[str], problems: list[str]) -> list[TextureSet]:
    """Sets that cannot be used are left out, each with a line in `problems`."""
    by_stem: dict[str, dict[str, MapName]] = {}
    for file in files:
        if (name := read_map_name(file)) is not None:
            by_stem.setdefault(re.sub(r"[ _.-]", "", name.stem).casefold(), {})[file] = name
    groups = [x for x in by_stem.values() if {y.role for y in x.values()} - {"", "preview"}]
    sidecars = {x[:-5].casefold(): x for x in files if x.lower().endswith(".json")}
    sets = []
    for group in groups:
        stem = next(iter(group.values())).stem or folder.name
        # A set's own JSON is named as the set is, or by the code that this ends in.
        own = (sidecars.get(x.casefold()) for x in (stem, stem.rpartition("_")[2]))
        sidecar = next(filter(None, [*own, *(sidecars.values() if len(groups) == 1 else ())]), None)
        notes = _read_notes(folder / sidecar, problems) if sidecar else _Notes()
        width = notes.width or _stated_width(f"{stem} {folder.name}")
        variants = sorted({x.variant for x in group.values() if x.role in _USES[0]}) or [""]
        for variant in variants:
            title = (notes.name or stem) + (f" {variant}" if len(variants) > 1 else "")
            try:
                maps = _choose_maps(group, variant)
            except ValueError as error:
                problems.append(f'The texture set "{title}" in {folder} {error}. It was left out.')
                continue
            shown = [file for file, x in group.items() if x.role in {"", "preview"}]
            paths = {role: f"{folder}/{file}" for role, file in maps.items()}
            preview = f"{folder}/{shown[0]}" if shown else paths["colour"]
            sets.append(TextureSet(title, paths, preview, notes.tags, width))
    return sets


def _choose_maps(group: dict[str, MapName], variant: str) -> dict[str, str]:
    by_role: dict[str, list[str]] = {}
    for file, name in group.items():
        if name.role not in _USES[0] or name.variant == variant:
            by_role.setdefault(name.role, []).append(file)
    maps = {}
    # "brick.jpg" beside "brick_normal.jpg" is its colour, unless that has a map of its own.
    for roles in ((*_USES[0], ""), *_USES[1:]):
        if (role := next((x for x in roles if x in by_role), None)) is None:
            continue
        best = max(by_role[role], key=lambda file: group[file].quality)
        if rivals := [x for x in by_role[role] if group[x].word != group[best].word]:
            raise ValueError(f"has both {best} and {rivals[0]}")
        maps["colour" if roles[0] == "colour" else role] = best
    if "colour" not in maps:
        raise ValueError("has no colour map")
    if "unmarked_normal" in maps:  # OpenGL, as Megascans' are, but for Substance's Unreal preset
        maps["normal_dx" if "unreal_packed" in by_role else "normal"] = maps.pop("unmarked_normal")
    if "unreal_packed" in maps:
        maps["packed"] = maps.pop("unreal_packed")
    return maps


def _stated_width(text: str) -> float:
    found = _SIZE.search(text)
    return float(found[1]) * _METRES[found[2].lower()] if found else 0.0


def _read_notes(path: Path, problems: list[str]) -> _Notes:
    """From the JSON that Megascans, Poly Haven and ambientCG describe a set with."""
    try:
        notes: dict[str, Any] = json.loads(path.read_bytes())
        measures = {x["key"]: x["value"] for x in notes.get("meta", ())}
        sizes = (f"{x['physicalSize']} m" for x in notes.get("maps", ()) if "physicalSize" in x)
        width = (
            _stated_width(f"{measures.get('scanArea')} {next(sizes, '')}")
            or float(notes.get("dimensions", [0])[0]) * _METRES["mm"]
            or float(notes.get("dimensionX", 0)) * _METRES["cm"]
        )
        tags = tuple(map(str, [*notes.get("categories", ()), *notes.get("tags", ())]))
        return _Notes(str(notes.get("name", "")), tags, width)
    except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
        problems.append(f"{path} cannot be read, so its set has no stated size: {error}")
        return _Notes()
