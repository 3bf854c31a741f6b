"""Readers that share no code with Blender's or the add-on's. Each tells a file's materials apart
from all the rest of it, so that a test can say that nothing else has changed."""

import base64
import json
import shutil
import subprocess
from collections import Counter
from functools import cache
from pathlib import Path
from urllib.parse import unquote

import bpy
import numpy as np

bpy.utils.expose_bundled_modules()
from pxr import Sdf, Usd, UsdGeom, UsdShade  # noqa: E402

ROOT = Path(__file__).resolve().parents[2]


def face_key(points):
    """A face is known by its corners, whichever comes first."""
    return frozenset(map(tuple, np.round(np.array(points, float), 3).tolist()))


class Gltf:
    TYPES = {5120: "i1", 5121: "u1", 5122: "i2", 5123: "u2", 5125: "u4", 5126: "f4"}
    WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}

    def __init__(self, path):
        self.path, content = path, path.read_bytes()
        if content[:4] == b"glTF":
            end = 20 + int.from_bytes(content[12:16], "little")
            content, self.binary = content[20:end], content[end + 8 :]
        self.json = json.loads(content)
        self.buffers = [self.load(x) for x in self.json.get("buffers", ())]

    def load(self, resource):
        if "bufferView" in resource:
            return self.view(resource["bufferView"])
        if (uri := resource.get("uri")) is None:
            return self.binary
        if uri.startswith("data:"):
            return base64.b64decode(uri.partition(",")[2])
        return (self.path.parent / unquote(uri)).read_bytes()

    def view(self, number):
        view = self.json["bufferViews"][number]
        return self.buffers[view["buffer"]][view.get("byteOffset", 0) :][: view["byteLength"]]

    def array(self, given, kind, count, width):
        kind = np.dtype(self.TYPES[kind])
        if "bufferView" not in given:
            return np.zeros((count, width), kind)
        stride = self.json["bufferViews"][given["bufferView"]].get("byteStride")
        strides = stride or kind.itemsize * width, kind.itemsize
        data = self.view(given["bufferView"])
        return np.ndarray((count, width), kind, data, given.get("byteOffset", 0), strides).copy()

    def values(self, number):
        x = self.json["accessors"][number]
        kind, width = x["componentType"], self.WIDTHS[x["type"]]
        values = self.array(x, kind, x["count"], width)
        if sparse := x.get("sparse"):
            rows = self.array(
                sparse["indices"], sparse["indices"]["componentType"], sparse["count"], 1
            )
            values[rows[:, 0]] = self.array(sparse["values"], kind, sparse["count"], width)
        return values

    def triangles(self, primitive):
        order = np.arange(len(self.values(primitive["attributes"]["POSITION"])))
        if "indices" in primitive:
            order = self.values(primitive["indices"])[:, 0]
        mode = primitive.get("mode", 4)
        if mode < 5:
            return order.reshape(-1, 3 if mode == 4 else 1)
        runs = [order[i : i + 3] for i in range(len(order) - 2)]
        if mode == 6:
            return np.array([(b, c, order[0]) for _, b, c in runs])
        return np.array([(a, c, b) if i % 2 else (a, b, c) for i, (a, b, c) in enumerate(runs)])

    def shapes(self, mesh, with_uvs):
        """Each triangle or point with all its data, and all that is said of its primitive."""
        found = Counter()
        for primitive in mesh["primitives"]:
            own = {k: v for k, v in primitive["attributes"].items() if with_uvs or "TEXC" not in k}
            said = {k: v for k, v in primitive.items() if k in ("extensions", "extras")}
            columns = []
            for attributes in (own, *primitive.get("targets", ())):
                for name, number in sorted(attributes.items()):
                    columns.append(self.values(number).view(np.uint8))
                    said[name] = self.json["accessors"][number].get("normalized", False)
            said = json.dumps(said | {"mode": min(primitive.get("mode", 4), 4)}, sort_keys=True)
            found.update((said, x.tobytes()) for x in np.hstack(columns)[self.triangles(primitive)])
        return found

    def materials(self):
        """By face: its material's name, and whether it has the UVs that this needs."""
        found = {}
        for primitive in (x for mesh in self.json["meshes"] for x in mesh["primitives"]):
            if primitive.get("mode", 4) >= 4:
                material = (
                    self.json["materials"][primitive["material"]] if "material" in primitive else {}
                )
                assert (
                    "Texture" not in json.dumps(material) or "TEXCOORD_0" in primitive["attributes"]
                )
                points = self.values(primitive["attributes"]["POSITION"])[self.triangles(primitive)]
                found |= dict.fromkeys(map(face_key, points), material.get("name"))
        return found


def check_gltf(original, result):
    before, after = Gltf(original), Gltf(result)
    grown = {"materials", "textures", "samplers", "accessors", "extensionsUsed"}
    for name in before.json.keys() | after.json.keys():
        ours, theirs = before.json.get(name, []), after.json.get(name, [])
        if name in grown:
            assert theirs[: len(ours)] == ours, name
        elif name == "images":
            assert list(map(after.load, theirs))[: len(ours)] == list(map(before.load, ours))
        elif name not in ("meshes", "buffers", "bufferViews"):
            assert theirs == ours, name
    for number in range(len(before.json.get("bufferViews", ()))):
        assert after.view(number) == before.view(number)
    for ours, theirs in zip(before.json["meshes"], after.json["meshes"], strict=True):
        assert theirs | {"primitives": 0} == ours | {"primitives": 0}
        assert after.shapes(theirs, False) == before.shapes(ours, False)
        mapped = [x for x in ours["primitives"] if "TEXCOORD_0" in x["attributes"]]
        assert before.shapes({"primitives": mapped}, True) <= after.shapes(theirs, True)
    return after.materials()


@cache
def _validator():
    folder = ROOT / ".venv" / "node"
    if shutil.which("npm") and not (folder / "node_modules/gltf-validator").is_dir():
        command = ["npm", "install", "--prefix", folder, "gltf-validator@2.0.0-dev.3.10"]
        subprocess.run(command, check=True, capture_output=True)
    return shutil.which("npm") and folder / "node_modules/gltf-validator"


def validator_errors(*paths):
    """The errors that Khronos's validator finds in each file; None without npm."""
    code = """
    const [validator, ...files] = process.argv.slice(1), fs = require("fs"), path = require("path");
    const read = (file) => new Uint8Array(fs.readFileSync(file));
    Promise.all(files.map((file) => require(validator).validateBytes(read(file), {
        maxIssues: 0,
        externalResourceFunction: async (x) => read(path.resolve(file, "..", decodeURI(x))),
    }))).then((reports) => console.log(JSON.stringify(reports.map(
        (x) => x.issues.messages.filter((m) => m.severity == 0).map((m) => m.code)))));
    """
    if not _validator():
        return None
    return list(
        map(set, json.loads(subprocess.check_output(["node", "-e", code, _validator(), *paths])))
    )


def read_obj(path):
    """All statements but those of materials and UV lists, and each face's UVs and material."""
    text = path.read_text("utf-8-sig").replace("\\\n", " ")
    rest, points, uvs, faces, material, libraries = [], [], [], [], None, []
    for line in text.splitlines():
        word, *words = line.partition("#")[0].split() or [""]
        if word == "usemtl":
            material = " ".join(words) or None
        elif word == "mtllib":
            libraries.append(path.with_name(" ".join(words)))
        elif word == "vt":
            uvs.append(tuple(words))
        elif word == "f":
            corners = [[int(x or 0) for x in (corner + "//").split("/")[:3]] for corner in words]
            uv = [uvs[t - (t > 0)] for _, t, _ in corners if t]
            faces.append((face_key([points[v - (v > 0)] for v, _, _ in corners]), uv, material))
            rest.append([(v, n) for v, _, n in corners])
        else:
            points += [words[:3]] * (word == "v")
            rest.append(line)
    return rest, faces, [x for file in libraries if file.exists() for x in mtl_lines(file)]


def mtl_lines(path):
    """With each image's content in place of its path, where it is found."""
    for line in path.read_text("utf-8-sig").splitlines():
        *start, last = line.replace("\\", "/").split() or [""]
        is_image = line.strip().startswith("map_") and (path.parent / last).is_file()
        yield (*start, (path.parent / last).read_bytes()) if is_image else line


def check_obj(original, result):
    (rest, faces, library), (rest_after, faces_after, library_after) = map(
        read_obj, (original, result)
    )
    assert rest_after == rest
    assert library_after[: len(library)] == library
    assert all(
        not ours[1] or ours[1] == theirs[1] for ours, theirs in zip(faces, faces_after, strict=True)
    )
    return {key: material for key, _, material in faces_after}


def _plain(value):
    if isinstance(value, Sdf.AssetPath):
        path = Path(value.resolvedPath)
        return path.read_bytes() if path.is_file() else (value.path, bool(value.resolvedPath))
    return value


def _prims(stage):
    return stage.Traverse(Usd.TraverseInstanceProxies(Usd.PrimAllPrimsPredicate))


def _usd_facts(stage):
    facts = {"stage": stage.GetPseudoRoot().GetAllAuthoredMetadata()}
    for prim in _prims(stage):
        path = str(prim.GetPath())
        schemas = set(prim.GetAppliedSchemas()) - {"MaterialBindingAPI"}
        sets = prim.GetVariantSets()
        variants = {x: sets.GetVariantSet(x).GetVariantNames() for x in sets.GetNames()}
        arcs = prim.HasAuthoredReferences(), prim.HasAuthoredPayloads(), prim.IsInstance()
        facts[path] = prim.GetTypeName(), schemas, variants, arcs, prim.GetCustomData()
        for x in prim.GetAuthoredAttributes():
            if not (x.GetName() == "indices" and prim.IsA(UsdGeom.Subset)):
                values = [
                    (t, _plain(x.Get(t))) for t in (Usd.TimeCode.Default(), *x.GetTimeSamples())
                ]
                facts[str(x.GetPath())] = values, x.GetConnections(), x.GetMetadata("interpolation")
        for x in prim.GetAuthoredRelationships():
            if x.GetName() != "material:binding":
                facts[str(x.GetPath())] = x.GetTargets()
    return facts


def usd_materials(stage):
    """By mesh: each face's corners, and its material's name."""
    found = {}
    for prim in (x for x in _prims(stage) if x.IsA(UsdGeom.Mesh) and not x.IsAbstract()):
        mesh, time = UsdGeom.Mesh(prim), Usd.TimeCode.EarliestTime()
        corners = np.array(mesh.GetPointsAttr().Get(time))[mesh.GetFaceVertexIndicesAttr().Get()]
        faces = np.split(corners, np.cumsum(mesh.GetFaceVertexCountsAttr().Get())[:-1])
        names, covered = [None] * len(faces), []
        for x in (prim, *(x.GetPrim() for x in UsdGeom.Subset.GetAllGeomSubsets(mesh))):
            material = UsdShade.MaterialBindingAPI(x).ComputeBoundMaterial()[0]
            own = range(len(faces)) if x == prim else list(x.GetAttribute("indices").Get())
            covered += [] if x == prim else own
            for face in own:
                names[face] = material.GetPrim().GetName() if material else None
        assert len(covered) == len(set(covered))
        found[str(prim.GetPath())] = list(zip(map(face_key, faces), names, strict=True))
    return found


def check_usd(original, result):
    """It also tries the default prim's other variants, whose materials must be as they were."""
    before, after = (Usd.Stage.Open(str(path)) for path in (original, result))
    assert len(after.GetCompositionErrors()) == len(before.GetCompositionErrors())

    def check_facts():
        ours, theirs = _usd_facts(before), _usd_facts(after)
        assert [key for key in ours if theirs.get(key) != ours[key]] == []
        added = ("TexAssist", "primvars:st", "subsetFamily", "primvars:map1")
        for key in (x for x in theirs.keys() - ours.keys() if not any(y in x for y in added)):
            assert after.GetPrimAtPath(Sdf.Path(key).GetPrimPath()).IsA(UsdGeom.Subset), key

    check_facts()
    assert len(after.GetPrototypes()) == len(before.GetPrototypes())
    found = usd_materials(after)
    sets = before.GetDefaultPrim().GetVariantSets()
    for name in sets.GetNames():
        for variant in set(sets.GetVariantSet(name).GetVariantNames()) - {
            sets.GetVariantSelection(name)
        }:
            for stage in (before, after):
                stage.SetEditTarget(stage.GetSessionLayer())
                stage.GetDefaultPrim().GetVariantSet(name).SetVariantSelection(variant)
            check_facts()
            varied = usd_materials(before)
            for path, faces in usd_materials(after).items():
                assert faces in (varied[path], found.get(path)), path
    return {key: name for faces in found.values() for key, name in faces}


def check(original, result):
    """Assert that only materials differ. Return the name of each face's material in the result."""
    suffix = original.suffix.lower()
    checker = check_obj if suffix == ".obj" else check_usd if "usd" in suffix else check_gltf
    return checker(original, result)
