"""The kernels of the Layers tool. Cheap to import."""

from ..runtime.kernels import Kernels

BAKE = Kernels("bake", ".engine.bake.warm_up")
SPREAD = Kernels("spread", ".engine.spread.warm_up")
