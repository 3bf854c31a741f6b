"""Names for the kinds of array that the engine passes around."""

from typing import Any

from numpy.typing import NDArray

# The element types are for the reader: numpy's stubs get them wrong too often to check.
Floats = NDArray[Any]
Ints = NDArray[Any]
Bools = NDArray[Any]
