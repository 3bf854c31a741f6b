"""The folder of compiled kernels looks after itself."""

import importlib
import os
import sys
import time

import pytest

from blender_texassist.engine import kernel_cache


@pytest.fixture
def fresh_kernel(tmp_path, monkeypatch):
    """Gives a kernel as a new process would find it."""
    monkeypatch.setattr(kernel_cache, "root", tmp_path / "cache")
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "doubling.py").write_text(
        "from blender_texassist.engine.compiling import kernel\n"
        "@kernel\ndef double(x):\n    return 2 * x\n"
    )

    def load():
        sys.modules.pop("doubling", None)
        return importlib.import_module("doubling").double

    return load


def flip_a_bit(content):
    middle = len(content) // 2
    return content[:middle] + bytes([content[middle] ^ 1]) + content[middle + 1 :]


@pytest.mark.parametrize(
    "damage", [lambda x: x[: len(x) // 2], lambda x: bytes(len(x)), flip_a_bit]
)
@pytest.mark.parametrize("files", ["*.nbi", "*.nbc"])
def test_a_damaged_file_is_made_again(fresh_kernel, damage, files):
    fresh_kernel()(1)
    (file,) = kernel_cache.root.rglob(files)
    file.write_bytes(damage(file.read_bytes()))
    assert fresh_kernel()(21) == 42
    mended = fresh_kernel()
    assert (mended(4), len(mended.stats.cache_hits)) == (8, 1)


def test_another_processor_has_another_folder(tmp_path, monkeypatch):
    names = set()
    for processor in ("znver3", "skylake"):
        monkeypatch.setattr(kernel_cache, "root", tmp_path / processor)
        monkeypatch.setenv("NUMBA_CPU_NAME", processor)
        names.add(kernel_cache.folder().relative_to(kernel_cache.root))
    assert len(names) == 2


def test_old_versions_are_cleared_away(tmp_path, monkeypatch):
    monkeypatch.setattr(kernel_cache, "root", tmp_path)
    days_idle = {"a" * 16: 1, "b" * 16: 2, "c" * 16: 40, "notes": 400}
    for name, days in days_idle.items():
        (tmp_path / name / "machine").mkdir(parents=True)
        os.utime(tmp_path / name, (time.time() - days * 86400,) * 2)
    ours = kernel_cache.folder().parent.name
    assert {x.name for x in tmp_path.iterdir()} == {ours, "a" * 16, "b" * 16, "notes"}
