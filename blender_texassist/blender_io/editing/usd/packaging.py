"""Writing an edited root layer so that it still finds what it refers to."""

import glob
import os
import re
import shutil
import zipfile
from collections.abc import Callable
from pathlib import Path

from pxr import Sdf, Usd, UsdUtils

from ..companions import Companions

_ZipWriter = getattr(Sdf, "ZipFileWriter", None) or Usd.ZipFileWriter  # it has moved


class Package:
    """A .usdz, unpacked. Its first file is its root layer."""

    def __init__(self, path: Path, folder: Path) -> None:
        self.folder = folder
        with zipfile.ZipFile(path) as archive:
            files = (x for x in archive.infolist() if not x.is_dir())
            self.files = [Path(archive.extract(x, folder)) for x in files]
        self.root = self.files[0]

    def save(self, path: Path) -> None:
        """Pack its files in their order, and then any new ones."""
        new = sorted(x for x in self.folder.rglob("*") if x.is_file() and x not in self.files)
        with _ZipWriter.CreateNew(str(path)) as writer:
            for file in self.files + new:
                writer.AddFile(str(file), file.relative_to(self.folder).as_posix())


def _files_of(path: Path) -> list[Path]:
    pattern = re.sub(r"<UDIM>|<UVTILE>", "?*", glob.escape(path.name))
    return sorted(x for x in path.parent.glob(pattern) if x.is_file()) if path.name else []


class LayerCopy:
    """A root layer that can be edited with no effect on its file, or on those that use it."""

    def __init__(self, path: Path) -> None:
        self.layer = Sdf.Layer.OpenAsAnonymous(str(path))
        self._folder = path.parent
        self._as_written: dict[str, str] = {}
        self.files: list[Path] = []  # that it refers to itself
        UsdUtils.ModifyAssetPaths(self.layer, self._absolute)

    def _absolute(self, written: str) -> str:
        """The copy lies nowhere. Paths that lead to no file are some resolver's, and stay."""
        file, bracket, inner = written.partition("[")
        path = Path(os.path.normpath(self._folder / file.replace("\\", "/")))
        if not file or not (files := _files_of(path)):
            return written
        self.files += files
        if Path(file).is_absolute():
            return written
        self._as_written[absolute := path.as_posix() + bracket + inner] = written
        return absolute

    def export(self, path: Path, relocate: Callable[[Path], str] | None, encoding: str) -> None:
        """`relocate` gives the new relative path of a file. Without it all are as they were."""

        def relative(absolute: str) -> str:
            written = self._as_written.get(absolute, absolute)
            if relocate is None or absolute not in self._as_written:
                return written
            file, bracket, inner = absolute.partition("[")
            new = relocate(Path(file)) + bracket + inner
            if os.path.normpath(new) == os.path.normpath(written):
                return written
            return new if new.startswith("../") or Path(new).is_absolute() else f"./{new}"

        UsdUtils.ModifyAssetPaths(self.layer, relative)
        if not self.layer.Export(
            str(path), args={"format": encoding} if path.suffix == ".usd" else {}
        ):
            raise OSError("USD could not save it")


def save_loose(copy: LayerCopy, companions: Companions, encoding: str) -> None:
    """Images are copied. Other layers stay where they are, and the result refers to them there."""

    def relocate(file: Path) -> str:
        if file.is_file() and not Sdf.FileFormat.FindByExtension(file.suffix[1:]):
            return companions.carry(file)
        try:
            return Path(os.path.relpath(file, companions.result.parent.resolve())).as_posix()
        except ValueError:  # on another drive
            return file.as_posix()

    copy.export(companions.draft, relocate, encoding)


def save_unpacked(copy: LayerCopy, package: Package, companions: Companions, encoding: str) -> None:
    """All the package's other files go in the result's own folder."""
    inside = companions.own_folder / "package"
    for file in package.files[1:]:
        (place := inside / file.relative_to(package.folder)).parent.mkdir(
            parents=True, exist_ok=True
        )
        shutil.copyfile(file, place)

    def relocate(file: Path) -> str:
        place = inside / os.path.relpath(file, package.folder)
        return place.relative_to(companions.draft.parent).as_posix()

    copy.export(companions.draft, relocate, encoding)


def save_as_package(copy: LayerCopy, folder: Path, path: Path) -> None:
    """Pack a loose layer with all that it needs. New images are in `folder` already."""
    copy.layer.Export(str(root := folder / f"{path.stem}.usdc"))
    if not UsdUtils.CreateNewUsdzPackage(str(root), str(path)):
        raise OSError("USD could not pack all that it refers to")
