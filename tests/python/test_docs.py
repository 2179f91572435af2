import re
from pathlib import Path

import rankcover


def test_the_examples_run():
    page = (Path(__file__).parents[2] / "docs/python.md").read_text()
    examples = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    assert len(examples) >= 3
    variables = {}
    for example in examples:
        exec(example, variables)
    assert variables["indices"].shape == (2000, 10)
    assert list(variables["predicted"]) == [row % 3 for row in range(500)]
    assert variables["cells"].obsp["connectivities"].nnz > 0


def test_types_ship_with_the_package():
    assert {"py.typed", "_core.pyi"} <= {file.name for file in Path(rankcover.__file__).parent.iterdir()}
