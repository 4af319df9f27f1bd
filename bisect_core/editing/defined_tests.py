"""Finds the tests in a file, and tells whether the file waits for pytest to run them."""

import ast
from collections.abc import Sequence

_Function = ast.FunctionDef | ast.AsyncFunctionDef
_STARTS_ITS_TESTS = {"unittest.main", "pytest.main", "absltest.main", "run_tests", "unittest.TextTestRunner"}
_WORK = ast.Expr | ast.Assert | ast.For | ast.While | ast.With
_USUAL_FIXTURES = {"tmp_path", "tmpdir", "monkeypatch", "capsys", "capfd", "caplog", "recwarn", "mocker"}


def names(tree: ast.Module) -> list[str]:
    """Return each test's ID within the file, such as `test_fit` or `TestModel::test_fit`."""
    found = []
    for definition in _definitions(tree):
        if isinstance(definition, ast.ClassDef):
            found += [f"{definition.name}::{method.name}" for method in _test_functions(definition.body)]
        else:
            found.append(definition.name)
    return list(dict.fromkeys(found))


def awaits_pytest(tree: ast.Module, file_name: str) -> bool:
    """Return whether the file has tests, and would not run them if it were run as a script."""
    definitions = _definitions(tree)
    if not definitions or _is_a_program(tree, definitions):
        return False
    is_named_as_tests = file_name.startswith("test_") or file_name.endswith("_test.py")
    if is_named_as_tests or not _does_work(tree):
        return True
    # A training script may have a `test_model(model, data)` that it does not get round to calling.
    return any(_pytest_can_call(one, tree) for one in definitions)


def may_have(tree: ast.Module, test: str) -> bool:
    """Return False only if the file cannot have this test. One may be imported, inherited or generated."""
    scope: ast.Module | ast.ClassDef = tree
    for name in test.partition("[")[0].split("::"):
        defined = {one.name: one for one in scope.body if isinstance(one, _Function | ast.ClassDef)}
        if name not in defined:
            return _may_bind(scope, name)
        found = defined[name]
        if not isinstance(found, ast.ClassDef):
            return True
        scope = found
    return True


def _definitions(tree: ast.Module) -> list[_Function | ast.ClassDef]:
    classes = [one for one in tree.body if isinstance(one, ast.ClassDef) and _is_test_class(one)]
    found: list[_Function | ast.ClassDef] = [*_test_functions(tree.body), *classes]
    return sorted(found, key=lambda definition: definition.lineno)


def _test_functions(body: Sequence[ast.stmt]) -> list[_Function]:
    return [one for one in body if isinstance(one, _Function) and one.name.startswith("test")]


def _is_test_class(definition: ast.ClassDef) -> bool:
    has_test_base = any("Test" in _dotted(base) for base in definition.bases)
    is_named_so = definition.name.startswith("Test")
    return (has_test_base or is_named_so) and bool(_test_functions(definition.body))


def _is_a_program(tree: ast.Module, definitions: Sequence[_Function | ast.ClassDef]) -> bool:
    """Return whether it has a `__main__` block, starts a test runner or uses one of its own tests."""
    own = {definition.name for definition in definitions}
    for statement in tree.body:
        if statement in definitions:
            continue
        if isinstance(statement, ast.If) and _is_main_guard(statement.test):
            return True
        bases = statement.bases if isinstance(statement, ast.ClassDef) else []
        for node in ast.walk(statement):
            if isinstance(node, ast.Name) and node.id in own and node not in bases:
                return True
            if isinstance(node, ast.Call) and _dotted(node.func) in _STARTS_ITS_TESTS:
                return True
        if isinstance(statement, ast.For) and _calls(statement.iter, {"globals", "locals", "vars", "dir"}):
            return True
    return False


def _is_main_guard(condition: ast.expr) -> bool:
    return any(isinstance(node, ast.Constant) and node.value == "__main__" for node in ast.walk(condition))


def _calls(tree: ast.AST, functions: set[str]) -> bool:
    return any(isinstance(node, ast.Call) and _dotted(node.func) in functions for node in ast.walk(tree))


def _does_work(tree: ast.Module) -> bool:
    has_docstring = ast.get_docstring(tree, clean=False) is not None
    return any(isinstance(statement, _WORK) for statement in tree.body[has_docstring:])


def _pytest_can_call(definition: _Function | ast.ClassDef, tree: ast.Module) -> bool:
    if isinstance(definition, ast.ClassDef):
        return True
    if not definition.name.startswith("test_"):
        return False
    arguments = definition.args.args
    required = {argument.arg for argument in arguments[: len(arguments) - len(definition.args.defaults)]}
    uses_pytest = any(isinstance(node, ast.Name) and node.id == "pytest" for node in ast.walk(tree))
    return uses_pytest or required <= _USUAL_FIXTURES


def _may_bind(scope: ast.Module | ast.ClassDef, name: str) -> bool:
    if isinstance(scope, ast.ClassDef):
        inherits = any(_dotted(base) not in ("unittest.TestCase", "TestCase") for base in scope.bases)
        if inherits or scope.decorator_list:
            return True
    for node in ast.walk(scope):
        if isinstance(node, ast.alias) and (node.asname or node.name) in (name, "*"):
            return True
        if isinstance(node, ast.Name) and node.id in (name, "globals"):
            return True
    # Only blocks such as `if` can hide a definition from the look at the scope's own statements.
    blocks = [one for one in scope.body if not isinstance(one, _Function | ast.ClassDef)]
    return any(getattr(node, "name", None) == name for block in blocks for node in ast.walk(block))


def _dotted(node: ast.expr) -> str:
    """Return the last two names of `a.b.c`, or nothing for any other kind of expression."""
    match node:
        case ast.Name(name):
            return name
        case ast.Attribute(ast.Name(owner) | ast.Attribute(attr=owner), attribute):
            return f"{owner}.{attribute}"
    return ""
