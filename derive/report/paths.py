"""Files as services know them, which is by their path in the repository."""

from __future__ import annotations

from pathlib import Path

from derive.read.sources import real, repository_of


class RepositoryPaths(dict[str, Path]):
    """By a step's file. Outside any repository, the current folder stands in for its root."""

    def __missing__(self, file: str) -> Path:
        path = real(Path(file))
        ours = repository_of(Path())  # and not that of a submodule
        root = ours if ours and path.is_relative_to(ours) else repository_of(path.parent)
        root = root or real(Path())
        self[file] = path.relative_to(root) if path.is_relative_to(root) else path
        return self[file]
