"""The kernels of the Stretch tool. Cheap to import."""

from ..runtime.kernels import Kernels

STRETCH = Kernels("stretch", ".engine.stretch.warm_up")
