"""The probes, for looking at."""

import bpy
import numpy as np

from ..engine.assign.paper.probes import sample_probes
from ..engine.progress import Steps
from ..runtime.state import state
from .display import Display
from .options import chosen_caster, probe_settings
from .suggestions import solve_now


def show_probes() -> Steps[int]:
    """Show the paper's probes, whichever method ranks, and return their number."""
    session, _ = yield from solve_now()
    assert session.analysis is not None
    layout = session.analysis.layout
    probes = yield from sample_probes(layout, probe_settings(bpy.context.scene), chosen_caster())
    lifted = layout.to_world(probes.position) + probes.attributes[:, 4:] * 0.01 * layout.unit
    state.of(Display).probes = lifted.astype(np.float32), probes.attributes
    return len(lifted)
