"""A server's temporary folder: where student code works, and the supplied files that it may only read."""

import os
import shutil
import stat
import subprocess
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Self

_PER_ENTRY = 4096  # So that countless empty files count too.
_MOST_LINKS = 100  # A supplied subfolder with more entries is linked whole, and takes no new files.
_LEAST_ROOM = 64 * 1024


class Scratch:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.work = root / "work"  # The one folder in which student code may write.
        self.supplies = root / "supplied"
        self._staged: dict[Path, Path] = {}
        self._placed = 0  # What we put in the working folder, which is not charged to the student.

    @classmethod
    def create(cls) -> Self:
        scratch = cls(Path(tempfile.mkdtemp(prefix="numgrade-")).resolve())
        scratch.work.mkdir(0o700)
        scratch.supplies.mkdir(0o700)
        scratch.root.chmod(0o711)
        return scratch

    def fill(
        self, uploads: Mapping[str, bytes], supplied: Path | None, user: int | None, guarded: bool
    ) -> None:
        """Put a child's files into the working folder.

        `user` is whom it runs as, if not as we do. If it is `guarded`, it can change no file of ours.
        """
        for name, content in uploads.items():
            path = (self.work / name).resolve()
            if path.is_relative_to(self.work):
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content)
        if supplied:
            _link(self._stage(supplied, guarded), self.work)
        if user is not None:
            os.chown(self.supplies, 0, user)
            self.supplies.chmod(0o710)
            for path in self.work.rglob("*"):
                os.chown(path, user, user, follow_symlinks=False)
        self._placed = _size(self.work) if uploads or supplied else 0

    def _stage(self, supplied: Path, guarded: bool) -> Path:
        """A copy of `supplied`, made once for all students, since the course itself must stay unreadable."""

        def place(source: str, target: str) -> None:
            if guarded and Path(source).stat().st_mode & (stat.S_IROTH | stat.S_IWOTH) == stat.S_IROTH:
                with suppress(OSError):  # A hard link takes no room, but cannot lead to another disk.
                    return os.link(Path(source).resolve(), target)
            shutil.copyfile(source, target)
            return Path(target).chmod(0o444)

        if supplied not in self._staged:
            copy = Path(tempfile.mkdtemp(dir=self.supplies))
            skipped = shutil.ignore_patterns("__pycache__")
            shutil.copytree(supplied, copy, ignore=skipped, copy_function=place, dirs_exist_ok=True)
            for folder, _, _ in os.walk(copy):
                Path(folder).chmod(0o755)
            self._staged[supplied] = copy
        return self._staged[supplied]

    def exceeds(self, pid: int, limit: int) -> bool:
        """Whether the child's files, those that it has deleted but holds open among them, pass `limit`."""
        room = limit + self._placed
        with suppress(OSError):
            for held in Path(f"/proc/{pid}/fd").iterdir():
                with suppress(OSError):
                    status = held.stat()
                    room -= status.st_size if status.st_nlink == 0 else 0
        try:
            return _size(self.work, room) > room
        except OSError:
            return True  # A folder that cannot be read could hide anything.

    def disk_is_full(self) -> bool:
        disk = os.statvfs(self.root)
        no_bytes = disk.f_blocks and disk.f_bavail * disk.f_frsize < _LEAST_ROOM
        return bool(no_bytes or (disk.f_files and not disk.f_favail))

    def empty(self) -> None:
        """The working folder itself stays: Landlock's rule is tied to it."""
        try:
            for path in self.work.iterdir():
                _delete(path)
        except (OSError, RecursionError):
            # The system's tools cope with folders that are unreadable or nested thousands deep.
            command = "chmod -R u+rwx .; find . -mindepth 1 -delete"
            subprocess.run(["/bin/sh", "-c", command], cwd=self.work, check=True)

    def remove(self) -> None:
        with suppress(FileNotFoundError):
            self.empty()
        shutil.rmtree(self.root, ignore_errors=True)


def _link(supplied: Path, folder: Path) -> None:
    """Link the `supplied` files into `folder`, in place of any upload with the same name."""
    for source in supplied.iterdir():
        target = folder / source.name
        if source.suffix == ".py" and not source.with_suffix("").exists():
            _delete(target.with_suffix("") / "__init__.py")  # Python would import that package instead.
        if source.is_dir() and (target.is_dir() or len(list(source.iterdir())) <= _MOST_LINKS):
            if not target.is_dir():
                _delete(target)
                target.mkdir()
            _link(source, target)
        else:
            _delete(target)
            target.symlink_to(source)


def _delete(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    elif os.path.lexists(path):
        path.unlink()


def _size(folder: Path, enough: float = float("inf")) -> int:
    total, pending = 0, [str(folder)]
    while pending and total <= enough:
        with suppress(FileNotFoundError):
            for entry in os.scandir(pending.pop()):
                total += _PER_ENTRY + entry.stat(follow_symlinks=False).st_size
                pending += [entry.path] if entry.is_dir(follow_symlinks=False) else []
    return total
