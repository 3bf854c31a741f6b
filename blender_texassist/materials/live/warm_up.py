"""Loading all that the first live update needs, so that the update itself does not stall."""

from ...engine.assign.warm_up import warm_up as warm_up_engine
from ..options import chosen_caster
from . import updating  # noqa: F401  (imports all the rest)


def warm_up() -> None:
    warm_up_engine(chosen_caster())
