"""What a texture's file name says, as ambientCG, Poly Haven, Megascans and Substance write it."""

import re
from typing import NamedTuple

# In the order in which they are preferred, where a map comes in several.
FORMATS = ("png", "exr", "tif", "tiff", "tga", "jpg", "jpeg", "webp", "bmp")

# Each role's words, in which _ stands for any separator or none.
_ROLES = {
    "colour": "base_colou?r|albedo|colou?r|col|alb|bc",
    "diffuse": "diffuse|diff|dif",
    "normal": "(?:normal|nor|nrm)_(?:open_)?gl",
    "normal_dx": "(?:normal|nor|nrm)_(?:dx|direct_x)",
    "unmarked_normal": "normals?|nor|nrm|norm",
    "roughness": "roughness|rough|rgh",
    "gloss": "gloss(?:iness)?|smoothness",
    "metallic": "metall?ic|metalness|metal|met",
    "packed": "arm|orm",
    "unreal_packed": "occlusion_roughness_metallic",
    "height": "displacement|height|disp",
    "bump": "bump",
    "opacity": "opacity|alpha|mask",
    "emission": "emissi(?:on|ve)(?:_colou?r)?|emi",
    "preview": "preview|thumb(?:nail)?",
    "unused": "(?:mixed_|rough_)?ao|(?:ambient_)?occlusion|cavity|spec(?:ular)?(?:_level|_ior)?|"
    "refl|curvature|translucen(?:cy|t)|fuzz|thickness|anisotropy_(?:rotation|strength)",
}
_SEPARATOR = "[ _.-]"
_SIZES = r"\d{1,2}k|256|512|1024|2048|4096|8192"
_SIZE = re.compile(rf"(?<![^ _.-])({_SIZES})(?![^ _.-])", re.IGNORECASE)
# What may stand beside the role, and is neither that nor the set's name.
_EXTRA = f"{_SIZES}|{'|'.join(FORMATS)}|srgb|raw|linear|acescg|map"
_ROLE = "|".join(f"(?P<{x}>{words.replace('_', _SEPARATOR + '?')})" for x, words in _ROLES.items())
# Read from the end, since "metal_plate_metal" and "rough_wood_rough" have roles in their names.
_NAME = re.compile(
    rf"(?:(?P<stem>.*?)(?:{_SEPARATOR}+(?:{_EXTRA}))*{_SEPARATOR}+)??(?:{_ROLE})"
    rf"(?P<variant>{_SEPARATOR}?(?:var)?\d{{1,2}})?(?:{_SEPARATOR}+(?:{_EXTRA}))*",
    re.IGNORECASE,
)


class MapName(NamedTuple):
    stem: str  # the set's name; empty where the folder gives it
    role: str  # a key of _ROLES, or "" for a picture that names none
    word: str  # as the role is written: files that differ in this are not one map
    variant: str  # the number of one of several colours
    quality: tuple[int, int]  # higher for the file that is to be preferred


def read_map_name(file_name: str) -> MapName | None:
    """None for a file that is no image."""
    name, _, ending = file_name.rpartition(".")
    if ending.lower() not in FORMATS:
        return None
    sizes = [int(x[:-1]) * 1024 if x[-1] in "kK" else int(x) for x in _SIZE.findall(name)]
    quality = max(sizes, default=0), -FORMATS.index(ending.lower())
    if (found := _NAME.fullmatch(name)) is None:
        return MapName(name, "", "", "", quality)
    role = next(role for role in _ROLES if found[role])
    variant = re.sub(r"\D", "", found["variant"] or "")
    return MapName(found["stem"] or "", role, found[role].lower(), variant, quality)
