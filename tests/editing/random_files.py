"""Model files as other programs write them, with random habits. No face is like another."""

import base64
import json
import struct

import numpy as np
from PIL import Image

from tests.editing.other_readers import Sdf, Usd, UsdGeom, UsdShade

QUADS = np.array(
    [[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]]
)


def corners_of_a_box(rng):
    """In eighths, which every format holds exactly."""
    unit = np.array(list(np.ndindex(2, 2, 2)), np.float32)
    return (unit * rng.integers(4, 30, 3) + rng.integers(-400, 400, 3)).astype(np.float32) / 8


def write_image(path, rng):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(rng.integers(255, size=(4, 4, 3), dtype=np.uint8)).save(path)


class _Gltf:
    def __init__(self):
        self.data, self.views, self.accessors = bytearray(), [], []

    def view(self, array, **more):
        self.data += bytes(-len(self.data) % 4)
        self.views.append(
            {"buffer": 0, "byteOffset": len(self.data), "byteLength": array.nbytes} | more
        )
        self.data += array.tobytes()
        return len(self.views) - 1

    def accessor(self, array, view=None, **more):
        kind = {"u1": 5121, "u2": 5123, "u4": 5125, "f4": 5126}[array.dtype.str[1:]]
        shape = "SCALAR" if array.ndim == 1 else f"VEC{array.shape[1]}"
        view = {"bufferView": self.view(array)} if view is None else view
        self.accessors.append(
            {"componentType": kind, "count": len(array), "type": shape} | view | more
        )
        return len(self.accessors) - 1

    def primitive(self, rng, has_morph):
        points, mode = corners_of_a_box(rng), int(rng.choice([4, 4, 4, 5, 6, 1]))
        order = {4: QUADS[:, [0, 1, 2, 0, 2, 3]], 5: np.array([0, 1, 2, 3, 6, 7, 4, 5])}
        order = order.get(mode, np.array([0, 1, 3, 2, 6, 4])).ravel()
        primitive = {"mode": mode, "extras": {"n": int(rng.integers(99))}}
        if rng.random() < 0.7:
            primitive["indices"] = self.accessor(order.astype(rng.choice(["u1", "u2", "u4"])))
        else:
            points = points[order]
        count, heat = len(points), rng.random((len(points), 1), np.float32)
        both = {"bufferView": self.view(np.hstack([points, heat]), byteStride=16)}
        bounds = {"min": points.min(axis=0).tolist(), "max": points.max(axis=0).tolist()}
        colours = rng.integers(255, size=(count, 4), dtype=np.uint8)
        padded = {"bufferView": self.view(colours, byteStride=4), "normalized": True}
        primitive["attributes"] = {
            "POSITION": self.accessor(points, both, **bounds),
            "_HEAT": self.accessor(heat[:, 0], both, byteOffset=12),
            "COLOR_0": self.accessor(colours[:, :3], padded),
        }
        if has_morph:
            rows = {"bufferView": self.view(np.array([1], np.uint16)), "componentType": 5123}
            moves = {"bufferView": self.view(np.ones(3, np.float32))}
            sparse = {"sparse": {"count": 1, "indices": rows, "values": moves}}
            primitive["targets"] = [
                {"POSITION": self.accessor(points, sparse, min=[0] * 3, max=[1] * 3)}
            ]
        if rng.random() < 0.4:
            primitive["attributes"]["TEXCOORD_0"] = self.accessor(
                rng.random((count, 2), np.float32)
            )
            primitive |= {"material": 1} if rng.random() < 0.5 else {}
        elif rng.random() < 0.2:
            primitive["material"] = 0
        if rng.random() < 0.5:
            primitive["extensions"] = {"ACME_wear": {"level": 3}}
        return primitive


def random_gltf(folder, rng):
    gltf, meshes = _Gltf(), []
    for _ in range(4):
        has_morph = rng.random() < 0.5
        primitives = [gltf.primitive(rng, has_morph) for _ in range(rng.integers(1, 4))]
        meshes.append({"primitives": primitives, "extras": {"über": 1e-7}})
    nodes = [{"name": "Root", "children": [*range(1, 7)], "scale": [1, 2, -1]}]
    nodes += [{"name": f"Part {n}", "mesh": n % 4, "translation": [9 * n, 0, 0]} for n in range(6)]
    times = gltf.accessor(np.array([0, 1 / 3], np.float32), min=[0], max=[float(np.float32(1 / 3))])
    sampler = {"input": times, "output": gltf.accessor(rng.random((2, 3), np.float32))}
    channel = {"sampler": 0, "target": {"node": 1, "path": "translation"}}
    write_image(image := folder / rng.choice(["my maps/a.png", "../a.png"]), rng)
    kind = rng.choice(["glb", "gltf", "embedded"])
    uri = image.relative_to(folder).as_posix().replace(" ", "%20")
    buffer = {"byteLength": len(gltf.data), "uri": "data.bin"}
    if kind == "embedded":
        buffer["uri"] = (
            "data:application/octet-stream;base64," + base64.b64encode(gltf.data).decode()
        )
        uri = "data:image/png;base64," + base64.b64encode(image.read_bytes()).decode()
    textured = {"name": "Own", "pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}
    document = {
        "asset": {"version": "2.0", "copyright": "CC-BY Somebody"},
        "extensionsUsed": ["ACME_wear"],
        "extensions": {"ACME_wear": {"kinds": ["rust"]}},
        "scenes": [{"nodes": [0]}],
        "nodes": nodes,
        "meshes": meshes,
        "animations": [{"name": "Slide", "samplers": [sampler], "channels": [channel]}],
        "materials": [{"name": "Plain", "extensions": {"ACME_wear": {}}}, textured],
        "textures": [{"source": 0}],
        "images": [{"uri": uri}],
        "accessors": gltf.accessors,
        "bufferViews": gltf.views,
        "buffers": [{"byteLength": len(gltf.data)} if kind == "glb" else buffer],
    }
    text = json.dumps(document, ensure_ascii=False).encode()
    if kind != "glb":
        (folder / "data.bin").write_bytes(gltf.data)
        (path := folder / "model.gltf").write_bytes(text)
        return path
    text, data = text + b" " * (-len(text) % 4), gltf.data + bytes(-len(gltf.data) % 4)
    heading = struct.pack("<4sIII4s", b"glTF", 2, 28 + len(text) + len(data), len(text), b"JSON")
    (path := folder / "model.glb").write_bytes(
        heading + text + struct.pack("<I4s", len(data), b"BIN") + data
    )
    return path


def random_obj(folder, rng):
    write_image(folder / "maps/a.png", rng)
    library = "newmtl Plain\nKd 1 0 0\nPm 1\nnewmtl Own\nmap_Kd -s 2 2 1 maps\\a.png\nnewmtl Spare"
    (folder / "kit parts.mtl").write_text(library)
    lines, points, uvs = ["mtllib kit parts.mtl", "# é", "vn 0 0 1"], 0, 0
    keyword, is_relative = rng.choice(["o", "g"]), rng.random() < 0.5
    for number in range(6):
        lines += [
            f"{keyword} part {number}",
            *(f"v {x} {y} {z} 1 0.5 0" for x, y, z in corners_of_a_box(rng)),
        ]
        points += 8
        for quad in QUADS:
            if rng.random() < 0.15:
                lines.append(f"usemtl {rng.choice(['Plain', 'Own', '', ''])}")
            corners = [str(x - 8 if is_relative else points - 7 + x) for x in quad]
            form = rng.choice(["{}", "{}//1", "{}/{}", "{}/{}/1"])
            if "/{}" in form:
                lines += [f"vt {u:.3f} {v:.3f}" for u, v in rng.random((4, 2))]
                uvs += 4
            texts = [
                form.format(x, i - 4 if is_relative else uvs - 3 + i) for i, x in enumerate(corners)
            ]
            lines.append(
                "f " + rng.choice([" ", "\t", " \\\n"]).join(texts) + rng.choice(["", " # 7"])
            )
        lines += ["s 1", f"l {points} {points - 1}"]
    mark, end = rng.choice(["", "\ufeff"]), rng.choice(["\n", "\r\n"])
    (path := folder / "model.obj").write_text(mark + "\n".join(lines), "utf-8", newline=end)
    return path


def _usd_material(stage, path, image=None):
    material = UsdShade.Material.Define(stage, path)
    shader = UsdShade.Shader.Define(stage, f"{path}/Surface")
    shader.CreateIdAttr("UsdPreviewSurface")
    material.CreateSurfaceOutput().ConnectToSource(shader.ConnectableAPI(), "surface")
    if image:
        texture, reader = (UsdShade.Shader.Define(stage, f"{path}/{x}") for x in ("Image", "UV"))
        texture.CreateIdAttr("UsdUVTexture"), reader.CreateIdAttr("UsdPrimvarReader_float2")
        texture.CreateInput("file", Sdf.ValueTypeNames.Asset).Set(image)
        reader.CreateInput("varname", Sdf.ValueTypeNames.String).Set("st")
        texture.CreateInput("st", Sdf.ValueTypeNames.Float2).ConnectToSource(
            reader.ConnectableAPI(), "result"
        )
        colour = shader.CreateInput("diffuseColor", Sdf.ValueTypeNames.Color3f)
        colour.ConnectToSource(texture.ConnectableAPI(), "rgb")
    return material


def _usd_box(stage, path, rng, material=None):
    mesh = UsdGeom.Mesh.Define(stage, path)
    mesh.CreatePointsAttr(corners_of_a_box(rng))
    (
        mesh.CreateFaceVertexCountsAttr([4] * 6),
        mesh.CreateFaceVertexIndicesAttr(QUADS.ravel().tolist()),
    )
    if rng.random() < 0.4:
        kind = Sdf.ValueTypeNames.TexCoord2fArray
        uv = UsdGeom.PrimvarsAPI(mesh).CreatePrimvar(
            str(rng.choice(["st", "map1"])), kind, "vertex"
        )
        uv.Set(rng.random((8, 2), np.float32))
    if rng.random() < 0.6:
        subset = UsdShade.MaterialBindingAPI(mesh).CreateMaterialBindSubset("Some", [0, 1, 4])
        if material and rng.random() < 0.6:
            UsdShade.MaterialBindingAPI.Apply(subset.GetPrim()).Bind(material)
    return mesh


def random_usd(folder, rng):
    write_image(folder / "maps/a.png", rng)
    asset = Usd.Stage.CreateNew(str(folder.parent / "asset.usda"))
    asset.SetDefaultPrim(asset.DefinePrim("/Asset", "Xform"))
    inner = _usd_material(asset, "/Asset/Inner")
    _usd_box(asset, "/Asset/A", rng, inner), _usd_box(asset, "/Asset/B", rng, inner)
    asset.CreateClassPrim("/Bolt"), _usd_box(asset, "/Bolt/Head", rng)
    for name in ("Bolt1", "Bolt2"):
        bolt = asset.DefinePrim(f"/Asset/{name}", "Xform")
        bolt.GetReferences().AddInternalReference("/Bolt"), bolt.SetInstanceable(True)
    asset.Save()

    path = folder / f"model.{rng.choice(['usda', 'usdc', 'usd'])}"
    stage = Usd.Stage.CreateNew(str(path))
    stage.SetDefaultPrim(world := stage.DefinePrim("/World", "Xform"))
    (
        UsdGeom.SetStageUpAxis(stage, str(rng.choice(["Y", "Z"]))),
        UsdGeom.SetStageMetersPerUnit(stage, 0.5),
    )
    own = _usd_material(stage, "/World/Own", "./maps/a.png")
    door = _usd_box(stage, "/World/Door", rng, own).AddTranslateOp()
    door.Set((0, 0, 0), 1), door.Set((0, 3, 0), 48)
    for number in range(3):
        copy = UsdGeom.Xform.Define(stage, f"/World/Copy{number}")
        copy.AddTranslateOp().Set((200 * number, 0, 0))
        (
            copy.GetPrim().GetReferences().AddReference("../asset.usda"),
            copy.GetPrim().SetInstanceable(True),
        )
    scatter = UsdGeom.PointInstancer.Define(stage, "/World/Scatter")
    scatter.CreatePrototypesRel().AddTarget(_usd_box(stage, "/World/Scatter/Rock", rng).GetPath())
    scatter.CreateProtoIndicesAttr([0, 0]), scatter.CreatePositionsAttr([(0, 90, 0), (0, 190, 0)])
    roofs = world.GetVariantSets().AddVariantSet("roof")
    for name in ("flat", "steep"):
        roofs.AddVariant(name), roofs.SetVariantSelection(name)
        with roofs.GetVariantEditContext():
            _usd_box(stage, "/World/Roof", rng)
    stage.Save()
    return path
