import ast
import subprocess
import sys
from pathlib import Path

import pytest

import biasscope

PACKAGE = Path(biasscope.__file__).parent
LAYERS = [
    "core _released text io stats",
    "models runner",
    "scorers readers designs",
    "pipeline studies",
    "findings runs",
    "report",
    "widgets ui labs",
    "cli __main__",
]
LAYER_OF = {name: number for number, names in enumerate(LAYERS) for name in names.split()}
PARTS = sorted({path.relative_to(PACKAGE).parts[0] for path in PACKAGE.rglob("*.py")})


def imported_parts(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom):
            assert not node.level, f"{path} has a relative import"
            names = [f"{node.module}.{alias.name}" for alias in node.names]
        else:
            names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
        yield from (name.split(".")[1] for name in names if name.startswith("biasscope."))


@pytest.mark.parametrize("part", [part for part in PARTS if part != "__init__.py"])
def test_imports_point_one_way(part):
    layer = LAYER_OF[part.removesuffix(".py")]
    for path in [PACKAGE / part] if part.endswith(".py") else (PACKAGE / part).rglob("*.py"):
        too_high = [name for name in imported_parts(path) if LAYER_OF.get(name, 0) > layer]
        assert not too_high, f"{path} imports {too_high}"


def test_importing_the_package_loads_nothing_heavy():
    heavy = {"torch", "transformers", "litellm", "pandas", "numpy", "ipywidgets"}
    code = "import sys, biasscope; print(*sys.modules)"
    assert not heavy & set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
