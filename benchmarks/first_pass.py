"""How often Suggest gives buildings and rooms the right kind, alone and after corrections.

python -m benchmarks.first_pass FOLDER [--form nameless] [--seeds N]
"""

import argparse
import re
import time
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np

from blender_texassist import api

from .object_scenes import ObjectScene, load_object_scene, material_names, scene_paths
from .scene_quality import with_texassist
from .staging import Stage

# The library, and the words by which a maker's material counts as each. The first that fits wins.
KINDS = {
    "Glass": r"cristal, glas\b, glass",
    "Metal": "alumin, brass, chrom, copper, gold, iron, metal, silver, staal, steel",
    "Wood": "fusta, hout, lumber, madera, oak, timber, wood",
    "Plastic": "lastic",
    "Fabric": "carpet, cloth, couch, cushion, fabric, leather, mattress, pillow, sofa, textile, "
    "towel",
    "Plaster": "beton, brick, ceiling, concrete, masonry, plaster, rock, stone, stuc, wall",
    "Ceramic": "ceramic, porcel, tile",
    "Rubber": "rubber, tire, tyre",
    "Leaves": "foliage, grass, leaf, leaves",
}
CORRECTIONS = (1, 3, 10)
_SAMPLES = 200


def kind_of(name: str) -> int:
    fits = [bool(re.search(words.replace(", ", "|"), name.lower())) for words in KINDS.values()]
    return fits.index(True) if any(fits) else -1


def scores(scene: ObjectScene, form: str, seed: int) -> list[float]:
    """First choice, top three, mean confidence, seconds, and the share after CORRECTIONS."""
    stage = Stage(scene, form, list(KINDS))
    start = time.perf_counter()
    report = api.suggest(stage.materials)
    seconds = time.perf_counter() - start
    right = scene.right(stage.shown())
    odds = scene.weight / scene.weight.sum()
    listed = []
    for face in np.random.default_rng(seed).choice(len(odds), _SAMPLES, p=odds):
        best = [material for material, _ in stage.ranked(face)[:3]]
        listed.append(stage.materials[scene.material[face]] in best)
    clicks = with_texassist(stage, seed, gestures=True)
    after = [scene.right(shown) for shown in islice(clicks, CORRECTIONS[-1])]
    later = [after[count - 1] for count in CORRECTIONS]
    return [right, float(np.mean(listed)), report.confidence, seconds, *later]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="has the subfolders buildings and rooms")
    parser.add_argument("--form", choices=("named", "nameless"), default="named")
    parser.add_argument("--seeds", type=int, default=1)
    options = parser.parse_args()
    heads = ["right", "top three", "sure", "seconds", *(f"after {x}" for x in CORRECTIONS)]
    print(" " * 32 + "".join(f"{head:>10}" for head in heads))
    rows, shares = [], []
    for path in scene_paths(options.folder):
        scene = load_object_scene(path)
        kind = np.array(list(map(kind_of, material_names(path))))[scene.material]
        is_known = scene.weight @ (kind >= 0) > 0.3 * scene.weight.sum()
        if scene.field in {"buildings", "rooms"} and is_known:
            scene = replace(scene, material=kind)
            rows.append(np.mean([scores(scene, options.form, x) for x in range(options.seeds)], 0))
            shares.append([scene.right(np.full_like(kind, x)) for x in range(len(KINDS))])
            print(f"{scene.name:32}" + "".join(f"{x:10.3f}" for x in rows[-1]), flush=True)
    print(f"{'mean':32}" + "".join(f"{x:10.3f}" for x in np.mean(rows, axis=0)))
    print(f"One kind everywhere: {np.mean(shares, axis=0).max():.3f}")


if __name__ == "__main__":
    main()
