"""Indexes in the shape of PyTorch's: a folder for each variant, metadata files, no dates, and S3's 403."""

import io
import zipfile
from collections import defaultdict
from urllib.parse import quote, unquote

from testbed.index import Index, wheel
from tests.support.widget import GOOD

# As torch's own wheels ask for CUDA, before and since 2.11.
CUDA_12 = ['nvidia-cuda-runtime-cu12==12.6.77; platform_system == "Linux"']
CUDA_13 = ["cuda-toolkit[cudart]==13.0.2"]


class VariantSite(Index):
    """Serves the usual builds of widget under /simple, and its variants under /whl."""

    def __init__(self, home, hints=("cpu", "cu118", "cu126", "cu130")):
        super().__init__()
        self.lists_folders = True
        self._links = defaultdict(list)
        self._variants = set()
        self.add("simple", "nvidia-cuda-runtime-cu12", "12.6.77")
        self.add("simple", "nvidia-cuda-runtime", "13.0.96")
        self.add("simple", "cuda-toolkit", "13.0.2", ['nvidia-cuda-runtime==13.0.96.*; extra == "cudart"'])
        (home / "projects").mkdir(parents=True, exist_ok=True)
        project = f'variant_index = "{self.url_of("{variant}")}"\nvariants = {list(hints)}\n'
        (home / "projects/widget.toml").write_text(project)

    def url_of(self, variant):
        return f"http://{self.address}/whl/{variant}"

    def usual(self, minors, first_with_cuda_13, code=lambda minor: GOOD):
        for minor in minors:
            requires = CUDA_13 if minor >= first_with_cuda_13 else CUDA_12
            self.add(
                "simple", "widget", f"1.{minor}", requires, code(minor), f"2025-{minor + 1:02}-01T00:00:00Z"
            )

    def variant(self, name, minors, code=lambda minor: GOOD):
        self._variants.add(name)
        for minor in minors:
            self.add(f"whl/{name}", "widget", f"1.{minor}+{name}", (), code(minor))

    @property
    def downloaded(self):
        return [unquote(path).rpartition("/")[2] for path in self.requests if path.endswith(".whl")]

    def add(self, folder, name, version, requires=(), code="", uploaded="2020-01-01T00:00:00Z"):
        filename, data = wheel(name.replace("-", "_"), version, code, requires)
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            (metadata,) = [entry for entry in archive.namelist() if entry.endswith("/METADATA")]
            self.pages[f"/{folder}/{filename}.metadata"] = archive.read(metadata)
        self.pages[f"/{folder}/{filename}"] = data
        date = f' data-upload-time="{uploaded}"' if folder == "simple" else ""
        link = f'<a href="/{folder}/{quote(filename)}" data-core-metadata="true"{date}>{filename}</a>'
        self._links[f"/{folder}/{name}/"].append(link)

    def respond(self, path, authorization):
        self.requests.append(path)
        path = unquote(path)
        if status := self.trouble(path):
            return status, "text/plain", b""
        if path in self.pages:
            return 200, "application/octet-stream", self.pages[path]
        links = self._links.get(path)
        if path == "/whl/" and self.lists_folders:
            links = [f'<a href="{name}/">{name}</a>' for name in ("nightly", "widget", *self._variants)]
        if links:
            return 200, "text/html", "<br/>".join(links).encode()
        if path.startswith("/whl"):
            return 403, "application/xml", b"<Error><Code>AccessDenied</Code></Error>"
        return 404, "text/plain", b""
