"""Checks a grid's indexes. One that serves nothing would run the hunt's own builds under its name."""

from collections.abc import Sequence
from pathlib import Path

from app.inputs.variants.catalogue import Catalogue
from bisect_core.model.environments import Build
from bisect_core.model.request import Indexes, Request
from bisect_core.telling.problems import input_problems
from envs import projects
from envs.indexes import pip_config, simple_api


def checked(request: Request, value: str, sides: Sequence[Build]) -> str:
    """Return the name of a variant as it is, and anything else as a URL."""
    project = projects.known(request.name)
    has_own_index = project.index_of(value) != value
    if has_own_index and (value in project.variants or not Path(value).exists()):
        catalogue = Catalogue(request)
        if not simple_api.list_releases(request.name, Indexes(catalogue.url(value)), pip_config.load()):
            raise catalogue.no_such(value, "grid")
        return value

    url = pip_config.as_url(value)
    path = pip_config.local_path(url)
    if path and not path.exists():
        raise input_problems.no_such_index(str(path))
    _check_that_it_serves(request.name, url, sides)
    return url


def _check_that_it_serves(name: str, url: str, sides: Sequence[Build]) -> None:
    path = pip_config.local_path(url)
    is_folder_of_wheels = path is not None and any(path.glob("*.whl"))
    source = Indexes(find_links=(url,), no_index=True) if is_folder_of_wheels else Indexes(url)
    config = pip_config.load()

    releases = simple_api.list_releases(name, source, config) if name else []
    if releases and is_folder_of_wheels:
        # An index alone serves a package that it has, but a folder only adds to the others.
        present = {release.version.public for release in releases}
        for side in sides:
            wanted = side.recipe.version.partition("+")[0]
            if wanted and wanted not in present:
                raise input_problems.index_lacks(url, f"{name} {wanted}")
    if not releases:
        # It may be there for a dependency.
        others = sorted({package.name for side in sides for package in side.others})
        if not any(simple_api.list_releases_of_each(others, source, config).values()):
            raise input_problems.index_lacks(url, name)
