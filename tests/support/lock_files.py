"""One environment in each format of file that can be an end, and a project that keeps one in git."""

import json
import os
import subprocess


def uv_lock(versions, python=">=3.8"):
    needs = ", ".join(f'{{ name = "{name}" }}' for name in versions)
    text = f'version = 1\nrequires-python = "{python}"\n'
    text += f'\n[[package]]\nname = "shop"\nversion = "0.1"\nsource = {{ editable = "." }}\ndependencies = [{needs}]\n'
    for name, version in versions.items():
        text += (
            f'\n[[package]]\nname = "{name}"\nversion = "{version}"\nsource = {{ registry = "../gone" }}\n'
        )
    return text


def poetry_lock(versions):
    entries = [
        f'[[package]]\nname = "{name}"\nversion = "{version}"\ngroups = ["main"]\n'
        for name, version in versions.items()
    ]
    return "\n".join([*entries, '[metadata]\nlock-version = "2.1"\npython-versions = "^3.8"\n'])


def pylock(versions):
    text = 'lock-version = "1.0"\ncreated-by = "pip"\n\n[[packages]]\nname = "shop"\ndirectory = { path = "." }\n'
    for name, version in versions.items():
        url = f"https://example.org/{name.replace('-', '_')}-{version}-py3-none-any.whl"
        text += f'\n[[packages]]\nname = "{name}"\nversion = "{version}"\n'
        text += f'wheels = [{{ url = "{url}", hashes = {{ sha256 = "00" }} }}]\n'
    return text


def pipfile_lock(versions):
    entries = {name: {"version": f"=={version}", "hashes": []} for name, version in versions.items()}
    return json.dumps({"_meta": {}, "default": {**entries, "shop": {"path": "."}}, "develop": {}}, indent=4)


def lines(heading, pattern):
    return lambda versions: heading + "".join(pattern.format(*pair) + "\n" for pair in versions.items())


def records(**more):
    return lambda versions: json.dumps(
        [{"name": name, "version": one, **more} for name, one in versions.items()]
    )


FORMATS = {
    "uv.lock": uv_lock,
    "poetry.lock": poetry_lock,
    "pylock.toml": pylock,
    "Pipfile.lock": pipfile_lock,
    "pip freeze": lines("pip==24.0\n", "{}=={} \\\n  --hash=sha256:00"),
    "pip list": lines("Package Version\n------- -------\n", "{}    {}"),
    "pip list --format json": lambda versions: records()(versions) + "\n[notice] A new release of pip\n",
    "conda list": lines("# Name Version Build Channel\n", "{}   {}   py_0   conda-forge"),
    "conda list, its rows alone": lines("", "{}   {}   pypi_0   pypi"),
    "micromamba list": lines(
        "  Name  Version  Build  Channel\n────────\n", "  {}  {}  pyhd8ed1ab_0  conda-forge"
    ),
    "conda list --export": lines("# platform: linux-64\n", "{}={}=py_0"),
    "conda list --explicit": lines("@EXPLICIT\n", "https://example.org/noarch/{}-{}-py_0.conda#00"),
    "conda list --json": records(build_string="py_0"),
    "environment.yml": lines("name: ml\ndependencies:\n", "  - conda-forge::{}={}=py_0"),
    "environment.yml with pip": lines("dependencies:\n- pip\n- pip:\n", "  - {}=={}"),
}


def git(folder, *arguments, date=None):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.org"]
    variables = {**os.environ, "GIT_COMMITTER_DATE": f"{date}T12:00:00Z"} if date else None
    done = subprocess.run(
        ["git", *identity, *arguments], cwd=folder, env=variables, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def commit(folder, files, subject="Lock", date=None):
    """Write files and commit all, in a repository that is made if need be. Return the short hash."""
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    git(folder, "init", "-q", "-b", "main")
    git(folder, "add", "-A")
    git(folder, "commit", "-qm", subject, date=date)
    return git(folder, "rev-parse", "HEAD")[:12]
