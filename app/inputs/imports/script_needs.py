"""The distributions that a script imports."""

import ast
import sys
from collections import Counter
from pathlib import Path

from bisect_core.candidates.distributions import distribution_of
from bisect_core.editing import syntax_trees
from bisect_core.model.request import Script


def imported_packages(script: Script) -> list[str]:
    """Return the third-party packages that the script imports, the most used first."""
    tree = syntax_trees.parse(script.text)
    if tree is None:
        return []
    mentions = Counter(node.id for node in ast.walk(tree) if isinstance(node, ast.Name))
    uses = Counter[str]()
    for node in ast.walk(tree):
        for module, bound_name in syntax_trees.imports_of(node):
            top_level = module.partition(".")[0]
            uses[top_level] += mentions[bound_name]

    packages = [
        distribution_of(module) for module, _ in uses.most_common() if _is_third_party(module, script)
    ]
    return list(dict.fromkeys(packages))


def _is_third_party(module: str, script: Script) -> bool:
    if module in sys.stdlib_module_names:
        return False
    # A script is often named after the package that it tries out.
    if script.path is None or script.name == f"{module}.py":
        return True
    return not Path(script.path).with_name(f"{module}.py").exists()
