"""Writes a compilation database for clang-tidy, with each target's folders as one unit, and lists the units.

Most of clang-tidy's time goes on the standard headers, once for each unit.
"""

import json
import re
import sys
from collections import defaultdict
from pathlib import Path

_CHANGES = {
    # Unknown to clang.
    " -fno-tree-coalesce-vars": "",
    " -Wno-restrict": "",
    # Only the widest and the scalar target have code of their own.
    "HWY_SSSE3": "HWY_SSSE3|HWY_SSE4|HWY_AVX2",
}


def main(build: Path, folder: Path) -> None:
    groups: dict[str, list[dict[str, str]]] = defaultdict(list)
    for entry in json.loads((build / "compile_commands.json").read_text()):
        target = re.search(r"(\w+)\.dir/Unity/", entry["file"])
        groups[target[1] if target else entry["file"]].append(entry)

    folder.mkdir(exist_ok=True)
    units = []
    for name, entries in sorted(groups.items(), key=lambda group: -len(group[1])):
        file, command = entries[0]["file"], entries[0]["command"]
        if len(entries) > 1:
            file = str(folder / f"{name}.cxx")
            Path(file).write_text("".join(f'#include "{entry["file"]}"\n' for entry in entries))
            command = command.replace(entries[0]["file"], file)
        for old, new in _CHANGES.items():
            command = command.replace(old, new)
        units.append({"directory": entries[0]["directory"], "command": command, "file": file})
        print(file)
    (folder / "compile_commands.json").write_text(json.dumps(units))


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve())
