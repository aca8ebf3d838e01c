import ast
import graphlib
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


def imports(node, annotations=True):
    """Every name imported from the package, inside functions too."""
    if isinstance(node, ast.ImportFrom):
        assert not node.level, f"a relative import on line {node.lineno}"
        names = [f"{node.module}.{alias.name}" for alias in node.names]
    else:
        names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
    yield from (name for name in names if name.startswith("biasscope."))
    children = ast.iter_child_nodes(node)
    if not annotations and isinstance(node, ast.If) and "TYPE_CHECKING" in ast.unparse(node.test):
        children = node.orelse
    for child in children:
        yield from imports(child, annotations)


def parsed(path):
    return ast.parse(path.read_text(encoding="utf-8"))


def find_circle(trees):
    """Modules that import each other, in order, or an empty list."""

    def home(name):
        return name if name in trees else home(name.rpartition(".")[0])

    needs = {name: set(map(home, imports(tree, False))) for name, tree in trees.items()}
    try:
        graphlib.TopologicalSorter(needs).prepare()
    except graphlib.CycleError as error:
        return error.args[1][::-1]
    return []


@pytest.mark.parametrize("part", [part for part in PARTS if part != "__init__.py"])
def test_imports_point_one_way(part):
    layer = LAYER_OF[part.removesuffix(".py")]
    for path in [PACKAGE / part] if part.endswith(".py") else (PACKAGE / part).rglob("*.py"):
        parts = {name.split(".")[1] for name in imports(parsed(path))}
        too_high = [name for name in parts if LAYER_OF.get(name, 0) > layer]
        assert not too_high, f"{path} imports {too_high}"


def test_no_modules_import_each_other_in_a_circle():
    trees = {}
    for path in PACKAGE.rglob("*.py"):
        name = ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts)
        trees[name.removesuffix(".__init__")] = parsed(path)
    circle = find_circle(trees)
    assert not circle, " imports ".join(circle)


@pytest.mark.parametrize(("opening", "counts"), [("def f():", True), ("if TYPE_CHECKING:", False)])
def test_an_import_inside_a_function_closes_a_circle(opening, counts):
    sources = {"a": "from biasscope.b import x", "b": f"{opening}\n    from biasscope import a"}
    trees = {f"biasscope.{name}": ast.parse(source) for name, source in sources.items()}
    assert bool(find_circle(trees)) == counts


def test_importing_the_package_loads_nothing_heavy():
    heavy = {"torch", "transformers", "litellm", "pandas", "numpy", "ipywidgets"}
    code = "import sys, biasscope; print(*sys.modules)"
    assert not heavy & set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
