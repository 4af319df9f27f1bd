"""The names of well-known distributions, and of the modules that they provide."""

from packaging.utils import canonicalize_name

_PROVIDERS = {
    "attr": "attrs",
    "bs4": "beautifulsoup4",
    "Crypto": "pycryptodome",
    "cv2": "opencv-python",
    "dateutil": "python-dateutil",
    "docx": "python-docx",
    "dotenv": "python-dotenv",
    "fitz": "pymupdf",
    "git": "gitpython",
    "jwt": "pyjwt",
    "OpenSSL": "pyopenssl",
    "PIL": "pillow",
    "pkg_resources": "setuptools",
    "pynvml": "nvidia-ml-py",
    "serial": "pyserial",
    "skimage": "scikit-image",
    "sklearn": "scikit-learn",
    "tvm": "apache-tvm",
    "yaml": "pyyaml",
    "zmq": "pyzmq",
}
# For correcting a typo: the public index's own list of names is far too long to load for that.
WELL_KNOWN = frozenset(_PROVIDERS.values()).union(
    """
    accelerate aiohttp boto3 click cryptography cupy dask datasets diffusers django fastapi flask httpx jax
    jaxlib jinja2 keras lightgbm matplotlib networkx numba numpy onnx onnxruntime onnxruntime-gpu packaging
    pandas polars protobuf pyarrow pydantic pytest requests rich scipy sqlalchemy starlette sympy tensorflow
    torch torchaudio torchvision transformers triton urllib3 vllm werkzeug xarray xgboost six
    """.split()
)


def distribution_of(module: str) -> str:
    """Return the name under which a top-level module is most likely published."""
    return _PROVIDERS.get(module) or canonicalize_name(module)
