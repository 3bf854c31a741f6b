"""The one writer of outputs, on real files."""

import os
import resource
import stat
from contextlib import contextmanager

import bpy
import pytest

from blender_texassist.blender_io.files.inputs import files_in_use
from blender_texassist.blender_io.files.outputs import FileSet, Outputs
from blender_texassist.blender_io.files.scene_files import check_whole_blend, save_file
from blender_texassist.engine.errors import TexAssistError
from tests.building import box, give, textured


def files_in(folder):
    """The content of every file, hidden ones too, by its name below `folder`."""
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


@contextmanager
def room_for(size):
    """No file can grow past `size` bytes, as on a full disk."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def test_files_appear_together_at_the_end(tmp_path):
    (tmp_path / "a").write_text("old")
    with Outputs() as outputs:
        outputs.write_bytes(tmp_path / "a", b"new", replace=True)
        outputs.write_bytes(tmp_path / "b", b"too", replace=False)
        assert ((tmp_path / "a").read_text(), (tmp_path / "b").exists()) == ("old", False)
    assert files_in(tmp_path) == {"a": b"new", "b": b"too"}


def test_a_move_that_fails_takes_the_others_back(tmp_path):
    for name in "ac":
        (tmp_path / name).write_text("old")
    with pytest.raises(TexAssistError, match="c cannot be written"), Outputs() as outputs:
        for name in "abcd":
            with outputs.draft(tmp_path / name, replace=True) as draft:
                draft.write_text(name)
        next(x for x in tmp_path.iterdir() if x.read_text() == "c").unlink()
    assert files_in(tmp_path) == {"a": b"old", "c": b"old"}


def test_a_file_that_came_meanwhile_stays(tmp_path):
    with pytest.raises(TexAssistError, match="exists already"), Outputs() as outputs:
        outputs.write_bytes(tmp_path / "a", b"ours", replace=False)
        (tmp_path / "a").write_text("theirs")
    assert files_in(tmp_path) == {"a": b"theirs"}


def test_an_input_is_known_under_every_name_and_a_folder_is_never_replaced(tmp_path):
    (tmp_path / "real").mkdir()
    source = tmp_path / "real/source"
    source.write_text("input")
    (tmp_path / "folder").symlink_to("real")
    (tmp_path / "soft").symlink_to(source)
    (tmp_path / "hard").hardlink_to(source)
    outputs = Outputs(FileSet([tmp_path / "soft"]))
    for name in ("real/source", "folder/source", "soft", "hard", "real/../real/source"):
        with pytest.raises(TexAssistError, match="is an input"):
            outputs.check(tmp_path / name, replace=True)
    with pytest.raises(TexAssistError, match="is a folder"):
        outputs.check(tmp_path / "real", replace=True)


def test_drafts_are_as_readable_as_any_new_file(tmp_path):
    before = os.umask(0o022)
    try:
        with (
            Outputs() as outputs,
            outputs.draft_with_side_files(
                tmp_path / "a.obj", replace=False, replace_side_file=lambda _: False
            ) as draft,
        ):
            draft.touch()
            # On Windows, a file keeps the permissions of the folder that it was made in.
            assert stat.S_IMODE(draft.parent.stat().st_mode) == 0o755
    finally:
        os.umask(before)
    assert stat.S_IMODE((tmp_path / "a.obj").stat().st_mode) == 0o644


@pytest.mark.parametrize("suffix", [".blend", ".glb", ".gltf", ".obj", ".fbx", ".usdc"])
def test_a_full_disk_keeps_the_earlier_result_and_its_side_files(tmp_path, suffix):
    give(box(), range(6), textured("Brick", tmp_path / "brick.png"))
    save_file(tmp_path / f"out/a{suffix}")
    before = files_in(tmp_path / "out")
    bpy.data.images[0].filepath = str(tmp_path / "brick.png")
    bpy.ops.mesh.primitive_uv_sphere_add(segments=256, ring_count=128)
    with room_for(200_000), pytest.raises(TexAssistError, match=f"a{suffix} cannot be written"):
        save_file(tmp_path / f"out/a{suffix}")
    assert files_in(tmp_path / "out") == before


@pytest.mark.parametrize("compress", [False, True])
def test_a_cut_blend_is_noticed_even_when_there_is_room_again(tmp_path, compress):
    path = tmp_path / "a.blend"
    bpy.ops.wm.save_as_mainfile(filepath=str(path), copy=True, compress=compress)
    check_whole_blend(path)
    os.truncate(path, path.stat().st_size // 2)
    with pytest.raises(OSError, match="cut short"):
        check_whole_blend(path)


def test_an_export_replaces_only_the_side_files_that_the_earlier_one_names(tmp_path):
    box()
    save_file(tmp_path / "a.gltf")
    first = files_in(tmp_path)
    box(copies=2)
    save_file(tmp_path / "a.gltf")
    assert len(files_in(tmp_path)["a.bin"]) > len(first["a.bin"])
    (tmp_path / "a.gltf").write_text('{"buffers": [{"uri": "other.bin"}]}')
    (tmp_path / "a.bin").write_text("another model's")
    before = files_in(tmp_path)
    with pytest.raises(TexAssistError, match=r"needs a\.bin"):
        save_file(tmp_path / "a.gltf")
    assert files_in(tmp_path) == before


@pytest.mark.parametrize(("source", "name"), [("TILED", "<UDIM>"), ("SEQUENCE", "1001")])
def test_every_tile_and_frame_of_an_image_is_in_use(tmp_path, source, name):
    for file in ("a[1].1001.png", "a[1].1002.png", "b.1001.png"):
        (tmp_path / file).touch()
    image = bpy.data.images.new("Image", 1, 1)
    image.source = source
    image.filepath = str(tmp_path / f"a[1].{name}.png")
    assert sorted(x.name for x in files_in_use()) == ["a[1].1001.png", "a[1].1002.png"]
