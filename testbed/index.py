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
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

JSON = "application/vnd.pypi.simple.v1+json"


def wheel(name, version, code, requires=(), tag="py3-none-any", python=None, files=None, links=()):
    """The file name and the bytes of a wheel whose package is `code`."""
    stem = f"{name}-{version}"
    metadata = [f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"]
    metadata += [f"Requires-Dist: {requirement}\n" for requirement in requires]
    metadata += [f"Requires-Python: {python}\n"] if python else []
    metadata += [f"Project-URL: {link}\n" for link in links]
    contents = {
        f"{name}/__init__.py": f"__version__ = {version!r}\n{code}\n",
        **(files or {}),
        f"{stem}.dist-info/METADATA": "".join(metadata),
        f"{stem}.dist-info/WHEEL": f"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: {tag}\n",
    }
    record = [f"{stem}.dist-info/RECORD,,"]
    for path, text in contents.items():
        digest = base64.urlsafe_b64encode(hashlib.sha256(text.encode()).digest()).decode().rstrip("=")
        record.append(f"{path},sha256={digest},{len(text.encode())}")
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for path, text in {**contents, f"{stem}.dist-info/RECORD": "\n".join(record)}.items():
            archive.writestr(zipfile.ZipInfo(path), text)  # undated, so that its hash never changes
    return f"{stem}-{tag}.whl", data.getvalue()


def backend(name, version, code):
    """The source of a build backend that makes this wheel."""
    filename, built = wheel(name, version, code)
    return (
        "def build_wheel(folder, *args, **options):\n"
        f"    open(folder + '/{filename}', 'wb').write({built!r})\n"
        f"    return {filename!r}\n"
    )


def sdist(name, version, code, files=None):
    """Without `files` it has a build backend of its own, so that building it needs no index."""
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
        """A cancelled install hangs up."""


class Index:
    def __init__(self):
        self.files: dict[str, Upload] = {}
        self.html = False  # PEP 503 alone, without dates
        self.login = None
        self.trouble = lambda path: None  # returns an HTTP status to fail with
        self.requests = []
        self.pages = {}  # anything else to serve, by path
        self._server = Server(("127.0.0.1", 0), self._handler())
        self.address = f"127.0.0.1:{self._server.server_port}"
        self.url = f"http://{self.address}/simple"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def upload(self, file, days_ago=100, yanked=False, python=None):
        filename, data = file
        uploaded = datetime.now(UTC) - timedelta(days=days_ago)
        self.files[filename] = Upload(filename.split("-")[0], data, uploaded, yanked, python)

    def publish(self, name, version, code="", days_ago=100, yanked=False, **options):
        self.upload(wheel(name, version, code, **options), days_ago, yanked, options.get("python"))

    def history(self, *codes, name="widget", **options):
        """Releases 1.0, 1.1 and so on, ten days apart. A code of None makes one that cannot be installed."""
        for minor, code in enumerate(codes):
            own = {"requires": ["nonexistent"]} if code is None else options
            self.publish(name, f"1.{minor}", code or "", days_ago=10 * (len(codes) - minor) + 10, **own)

    def _page(self, project):
        files = [
            {
                "filename": filename,
                "url": f"/files/{filename}",
                "hashes": {"sha256": hashlib.sha256(upload.data).hexdigest()},
                "upload-time": upload.uploaded.strftime("%Y-%m-%dT%H:%M:%SZ"),
                "size": len(upload.data),
                "yanked": upload.yanked,
                "requires-python": upload.python,
            }
            for filename, upload in self.files.items()
            if upload.project == project
        ]
        if not files:
            return None
        if not self.html:
            return JSON, json.dumps({"meta": {"api-version": "1.1"}, "name": project, "files": files})
        anchors = [
            f'<a href="{file["url"]}#sha256={file["hashes"]["sha256"]}"'
            + " data-yanked" * file["yanked"]
            + f' data-requires-python="{html.escape(file["requires-python"] or "")}">{file["filename"]}</a>'
            for file in files
        ]
        return "text/html", "<br>".join(anchors)

    def _answer(self, path):
        if path in self.pages:
            return "text/plain", self.pages[path]
        kind, _, name = path.strip("/").partition("/")
        if kind == "files" and name in self.files:
            return "application/zip", self.files[name].data
        if not name:
            return "text/html", "".join(
                f'<a href="{u.project}/">{u.project}</a>' for u in self.files.values()
            )
        return self._page(name)

    def _handler(index):
        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                index.requests.append(self.path)
                expected = index.login and "Basic " + base64.b64encode(index.login.encode()).decode()
                refusal = 401 if expected and self.headers["Authorization"] != expected else None
                status = refusal or index.trouble(self.path)
                kind, body = (not status and index._answer(self.path)) or ("text/plain", "")
                body = body.encode() if isinstance(body, str) else body
                self.send_response(status or (200 if body else 404))
                self.send_header("Content-Type", kind)
                self.send_header("Content-Length", str(len(body)))
                self.end_headers()
                if self.command == "GET":
                    self.wfile.write(body)

            do_HEAD = do_GET

            def log_message(self, *_):
                pass

        return Handler


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return found
