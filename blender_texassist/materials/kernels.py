"""The kernels of the Materials tool. Cheap to import."""

from ..runtime.kernels import Kernels

ASSIGN = Kernels("assign", ".materials.live.warm_up")
