"""A shader that draws stripes. A tint would take on the colour of the material beneath it."""

from functools import cache

import gpu

_VERTEX = """
void main() {
    shade = color;
    gl_Position = view_projection * vec4(pos, 1.0);
}"""
# The alpha of a colour is the share that its stripes cover, and negative for the other slant.
# Each stripe has a dark edge, which shows it against a material of its own colour.
_FRAGMENT = """
void main() {
    float across = mod(gl_FragCoord.x + sign(shade.a) * gl_FragCoord.y, period);
    float width = abs(shade.a) * period;
    if (width < 0.5 || across >= width + 0.08 * period) {
        discard;
    }
    vec3 light = pow(shade.rgb, vec3(2.2));
    result = across < width ? vec4(light, 0.9) : vec4(0.0, 0.0, 0.0, 0.5);
}"""


@cache
def hatching_shader() -> gpu.types.GPUShader:
    """It takes `pos` and `color` for each corner, `view_projection`, and `period` in pixels."""
    passed_on = gpu.types.GPUStageInterfaceInfo("texassist_hatching")
    passed_on.flat("VEC4", "shade")
    info = gpu.types.GPUShaderCreateInfo()
    info.push_constant("MAT4", "view_projection")
    info.push_constant("FLOAT", "period")
    info.vertex_in(0, "VEC3", "pos")
    info.vertex_in(1, "VEC4", "color")
    info.vertex_out(passed_on)
    info.fragment_out(0, "VEC4", "result")
    info.vertex_source(_VERTEX)
    info.fragment_source(_FRAGMENT)
    return gpu.shader.create_from_info(info)
