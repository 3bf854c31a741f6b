"""What a material's kind is judged by."""

import bpy

from ...engine.assign.kinds.words import Traits
from ..material_content import stem

_CLEAR_SHADERS = {"BSDF_GLASS", "BSDF_REFRACTION"}


def traits_of(material: bpy.types.Material) -> Traits:
    tags = material.texassist.tags.splitlines()
    if (asset := material.asset_data) is not None:
        tags += [asset.catalog_simple_name, *asset.tags.keys()]
    nodes = material.node_tree.nodes if material.node_tree else ()
    shaders = {x.type: x for x in nodes if x.type.startswith("BSDF_") and x.outputs[0].is_linked}
    traits = Traits(
        stem(material),
        tuple(filter(None, tags)),
        metallic=max(material.metallic, "BSDF_METALLIC" in shaders),
        clearness=max(1.0 - material.diffuse_color[3], bool(_CLEAR_SHADERS & shaders.keys())),
        roughness=material.roughness,
    )
    if (principled := shaders.get("BSDF_PRINCIPLED")) is None:
        return traits

    def value(name: str, if_textured: float) -> float:
        socket = principled.inputs[name]
        return if_textured if socket.is_linked else float(socket.default_value)

    clearness = max(value("Transmission Weight", 0.0), 1.0 - value("Alpha", 1.0))
    return traits._replace(
        metallic=max(traits.metallic, value("Metallic", 0.0)),
        clearness=max(traits.clearness, clearness),
        sheen=value("Sheen Weight", 1.0),
        roughness=value("Roughness", 0.5),
    )
