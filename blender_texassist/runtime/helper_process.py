"""Running one of this package's functions in a second, windowless Blender."""

import os
import subprocess
import sys
from pathlib import Path

PACKAGE = __name__.rsplit(".", 2)[0]
_BOOT = """
import importlib, os, bpy, addon_utils
names = "PACKAGE", "MODULE", "ARGUMENT"
package, module, argument = (os.environ["TEXASSIST_" + name] for name in names)
if package.startswith("bl_ext."):
    addon_utils.enable(package, default_set=True)
importlib.import_module(package).register()
importlib.import_module(package + module).main(argument)
"""


def start_helper(module: str, argument: str, log: Path) -> "subprocess.Popen[bytes]":
    """Call main(argument) of `module`, such as ".cli.batch.worker"."""
    environment = {"PACKAGE": PACKAGE, "MODULE": module, "ARGUMENT": argument}
    environment = os.environ | {f"TEXASSIST_{name}": value for name, value in environment.items()}
    environment |= dict.fromkeys(("TMPDIR", "TEMP"), str(log.parent))  # in case it is killed
    environment["PYTHONUNBUFFERED"] = "1"
    blender = sys.modules["bpy"].app.binary_path if "bpy" in sys.modules else ""
    command = [sys.executable, "-P", "-c", _BOOT]
    if blender:
        command = [
            blender,
            "--background",
            "--disable-autoexec",
            "--python-exit-code",
            "1",
            "--python-expr",
            _BOOT,
        ]
    if "." not in PACKAGE:  # a checkout is found only where this process found it
        paths = (str(Path(__file__).parents[2]), environment.get("PYTHONPATH"))
        environment["PYTHONPATH"] = os.pathsep.join(filter(None, paths))
        command[1:1] = ["--python-use-system-env"] if blender else []
    with log.open("wb") as output:
        return subprocess.Popen(
            command, env=environment, stdin=subprocess.DEVNULL, stdout=output, stderr=output
        )


def last_words(log: Path) -> str:
    return " ".join(log.read_text(errors="replace").strip().splitlines()[-3:])
