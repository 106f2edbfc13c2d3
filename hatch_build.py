"""A build hook that stamps the package with its commit, since an installed copy has no git."""

import runpy
import tempfile
from pathlib import Path

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class StampCommit(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, dict[str, str]]) -> None:
        source = runpy.run_path(f"{self.root}/shengji_env/provenance.py")
        if (
            version != "editable"
            and not source["STAMP"].exists()
            and (commit := source["commit"]())
        ):
            self._scratch = tempfile.TemporaryDirectory()
            stamp = Path(self._scratch.name) / "COMMIT"
            stamp.write_text(commit, encoding="ascii")
            build_data["force_include"][str(stamp)] = "shengji_env/COMMIT"
