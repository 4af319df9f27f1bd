"""The folders here mirror those of the source.

Each has an __init__.py, so that it is imported as tests.app, say, and never shadows the real package.
"""

import pytest

pytest.register_assert_rewrite("tests.support", "testbed")
