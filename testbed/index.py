"""A real package index on loopback, with real wheels."""

import base64
import hashlib
import html
import io
import json
import tarfile
import threading
import time
import zipfile
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

JSON = "application/vnd.pypi.simple.v1+json"


def wheel(name, version, code, requires=(), tag="py3-none-any", python=None, files=None, links=()):
    """Return the file name and the bytes of a wheel whose package is `code`.

    The same arguments must always give the same bytes: the hunts in tests/saved/ hold their hashes.
    """
    stem = f"{name}-{version}"
    metadata = ["Metadata-Version: 2.1", f"Name: {name}", f"Version: {version}"]
    metadata += [f"Requires-Dist: {requirement}" for requirement in requires]
    if python:
        metadata.append(f"Requires-Python: {python}")
    metadata += [f"Project-URL: {link}" for link in links]
    contents = {
        f"{name}/__init__.py": f"__version__ = {version!r}\n{code}\n",
        **(files or {}),
        f"{stem}.dist-info/METADATA": "\n".join(metadata) + "\n",
        f"{stem}.dist-info/WHEEL": f"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: {tag}\n",
    }
    record = [f"{stem}.dist-info/RECORD,,"]
    record += [_record_line(path, text.encode()) for path, text in contents.items()]
    contents[f"{stem}.dist-info/RECORD"] = "\n".join(record)
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for path, text in contents.items():
            archive.writestr(zipfile.ZipInfo(path), text)  # a bare name would get today's date
    return f"{stem}-{tag}.whl", data.getvalue()


def _record_line(path, data):
    digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest())
    return f"{path},sha256={digest.decode().rstrip('=')},{len(data)}"


def backend(name, version, code):
    """Return the source of a build backend that makes this wheel."""
    filename, built = wheel(name, version, code)
    return (
        "def build_wheel(folder, *args, **options):\n"
        f"    open(folder + '/{filename}', 'wb').write({built!r})\n"
        f"    return {filename!r}\n"
    )


def sdist(name, version, code, files=None):
    """Return the file name and the bytes of a source distribution.

    Without `files` it has a build backend of its own, so that building it needs no index.
    """
    own = {
        "pyproject.toml": '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n',
        "backend.py": backend(name, version, code),
    }
    contents = {**(files or own), "PKG-INFO": f"Metadata-Version: 2.2\nName: {name}\nVersion: {version}\n"}
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w:gz") as archive:
        for path, text in contents.items():
            entry = tarfile.TarInfo(f"{name}-{version}/{path}")
            entry.size = len(text)
            archive.addfile(entry, io.BytesIO(text.encode()))
    return f"{name}-{version}.tar.gz", data.getvalue()


@dataclass
class Upload:
    project: str
    data: bytes
    uploaded: datetime
    yanked: bool
    python: str | None


class Server(ThreadingHTTPServer):
    request_queue_size = 256  # uv connects 50 times at once, and a dropped connection costs a second

    def handle_error(self, request, client_address):
        """Say nothing: a cancelled install hangs up, and that is no error."""


class Handler(BaseHTTPRequestHandler):
    def __init__(self, index, *arguments):
        self._index = index
        super().__init__(*arguments)

    def do_GET(self):
        body = self._begin_response()
        self.wfile.write(body)

    def do_HEAD(self):
        self._begin_response()

    def _begin_response(self):
        status, kind, body = self._index.respond(self.path, self.headers["Authorization"])
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        return body

    def log_message(self, *_):
        pass


class Index:
    """It serves from the moment it is made. A test changes its ways by setting its attributes."""

    def __init__(self):
        self.files: dict[str, Upload] = {}
        self.html = False  # PEP 503 alone, without dates
        self.login = None  # user:password, if it demands one
        self.trouble = lambda path: None  # returns an HTTP status to fail with
        self.missing = 404  # its status for what it lacks
        self.requests = []  # the paths that were asked for
        self.pages = {}  # anything else to serve, by path
        self._server = Server(("127.0.0.1", 0), partial(Handler, self))
        self.address = f"127.0.0.1:{self._server.server_port}"
        self.url = f"http://{self.address}/simple"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def upload(self, file, days_ago=100, yanked=False, python=None):
        filename, data = file
        uploaded = datetime.now(UTC) - timedelta(days=days_ago)
        project = filename.split("-")[0].replace("_", "-")
        self.files[filename] = Upload(project, data, uploaded, yanked, python)

    def publish(self, name, version, code="", days_ago=100, yanked=False, **options):
        self.upload(wheel(name, version, code, **options), days_ago, yanked, options.get("python"))

    def history(self, *codes, name="widget", **options):
        """Publish 1.0, 1.1 and so on, ten days apart. A code of None makes one that cannot be installed."""
        for minor, code in enumerate(codes):
            days_ago = 10 * (len(codes) - minor) + 10
            if code is None:
                self.publish(name, f"1.{minor}", "", days_ago, requires=["nonexistent"])
            else:
                self.publish(name, f"1.{minor}", code, days_ago, **options)

    def respond(self, path, authorization):
        """Return the status, the content type and the body."""
        self.requests.append(path)
        if self.login and authorization != "Basic " + base64.b64encode(self.login.encode()).decode():
            return 401, "text/plain", b""
        if status := self.trouble(path):
            return status, "text/plain", b""
        kind, body = self._content(path)
        if isinstance(body, str):
            body = body.encode()
        if not body:
            return self.missing, kind, b""
        return 200, kind, body

    def _content(self, path):
        if path in self.pages:
            return "text/plain", self.pages[path]
        section, _, name = path.strip("/").partition("/")
        if section == "files" and name in self.files:
            return "application/zip", self.files[name].data
        if name:
            return self._project_page(name)
        projects = [upload.project for upload in self.files.values()]
        return "text/html", "".join(f'<a href="{project}/">{project}</a>' for project in projects)

    def _project_page(self, project):
        files = [
            _file_entry(name, upload) for name, upload in self.files.items() if upload.project == project
        ]
        if not files:
            return "text/plain", ""
        if self.html:
            return "text/html", "<br>".join(_anchor(file) for file in files)
        return JSON, json.dumps({"meta": {"api-version": "1.1"}, "name": project, "files": files})


def _file_entry(filename, upload):
    return {
        "filename": filename,
        "url": f"/files/{filename}",
        "hashes": {"sha256": hashlib.sha256(upload.data).hexdigest()},
        "upload-time": upload.uploaded.strftime("%Y-%m-%dT%H:%M:%SZ"),
        "size": len(upload.data),
        "yanked": upload.yanked,
        "requires-python": upload.python,
    }


def _anchor(file):
    attributes = [f'href="{file["url"]}#sha256={file["hashes"]["sha256"]}"']
    if file["yanked"]:
        attributes.append("data-yanked")
    requires_python = html.escape(file["requires-python"] or "")
    attributes.append(f'data-requires-python="{requires_python}"')
    return f"<a {' '.join(attributes)}>{file['filename']}</a>"


def wait_until(condition, seconds=60):
    """Return the first true value that the condition gives."""
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return found
