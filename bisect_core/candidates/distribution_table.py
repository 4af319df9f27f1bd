"""The most used distributions, and the modules that they provide. Every name here is trusted."""

# Each of these provides the module of its own name, with underscores for its hyphens.
NAMED_AS_THEIR_MODULE = """
    accelerate acme aenum aioboto3 aiobotocore aiodns aiofiles aiohttp aiohttp-cors aiohttp-retry aiokafka
    aiomysql aiosqlite albumentations alembic altair amqp anndata annotated-types annoy anthropic anyio
    apache-beam appdirs apscheduler argcomplete arrow arviz ase asgiref astroid astropy asttokens async-lru
    async-timeout asyncpg asyncssh attrs audioread authlib autograd av awkward awswrangler babel backoff
    bcrypt beartype bidict bitarray bitsandbytes black bleach blinker blosc blosc2 bokeh boltons boto3
    botocore bottle bottleneck brotli cachecontrol cachetools cairosvg cartopy catboost category-encoders
    cattrs cbor2 celery cerberus certifi cffi cftime chardet charset-normalizer cherrypy chex chromadb click
    clickhouse-connect cloudpathlib cloudpickle cmdstanpy cohere colorama colorcet coloredlogs colorlog
    configargparse confluent-kafka contourpy coverage cramjam croniter cryptography cssselect ctranslate2
    curl-cffi cvxopt cvxpy cycler cyclopts cytoolz dacite dagster dash dask dataclasses-json datadog
    datasets datashader dateparser ddtrace decorator decord deepdiff deepspeed defusedxml deltalake
    deprecated diffrax diffusers dill dirty-equals diskcache distlib distributed distro django docker docopt
    docutils duckdb dulwich dynaconf easyocr ecdsa einops elasticsearch email-validator emcee emoji equinox
    eval-type-backport evaluate eventlet exceptiongroup fabric faker fakeredis falcon fastai fastapi
    fastavro fastcore faster-whisper fastjsonschema fastmcp fastparquet feedparser filelock filetype fiona
    fire firebase-admin flake8 flash-attn flask flask-cors flask-limiter flask-login flask-migrate
    flask-restful flask-socketio flask-sqlalchemy flask-wtf flatbuffers flax folium freezegun frozendict
    frozenlist fsspec ftfy funcy future gast gcsfs gensim geopandas geopy gevent glom gmpy2
    google-auth-oauthlib gpytorch gql gradio graphene graphviz great-expectations greenlet groq gspread
    gunicorn gym gymnasium h11 h2 h3 h5netcdf h5py hdbscan hiredis holidays holoviews html2text html5lib
    httpcore httplib2 httptools httpx huggingface-hub humanfriendly humanize hvac hvplot hypercorn hyperopt
    hypothesis icalendar idna igraph ijson imageio imageio-ffmpeg importlib-metadata importlib-resources
    inflect inflection iniconfig invoke ipykernel ipywidgets iso8601 isodate isort itsdangerous jax jaxlib
    jaxtyping jedi jellyfish jieba jinja2 jira jiter jmespath joblib json5 jsonlines jsonpatch jsonpath-ng
    jsonpickle jsonpointer jsonref jsonschema jupyter-client jupyter-core jupyter-server jwcrypto kaleido
    keras keyring kiwisolver kombu kornia kubernetes lancedb langchain langchain-anthropic
    langchain-community langchain-core langchain-openai langchain-text-splitters langdetect langgraph
    langsmith lark ldap3 libcst librosa lifelines lightgbm lightning linearmodels litellm litestar
    llama-index llvmlite lmdb lmfit loguru lxml lz4 mako markdown markdownify markupsafe marshmallow
    mashumaro matplotlib mcp mediapipe meshio mistralai mistune ml-collections ml-dtypes mlx mmh3 mne mock
    modin monai mongoengine more-itertools moto motor moviepy mpi4py mpmath msal msgpack msgspec mujoco
    multidict multiprocess mutagen mypy mypy-extensions narwhals natsort nbclient nbconvert nbformat neo4j
    nest-asyncio networkx nh3 nibabel nilearn nltk numba numcodecs numexpr numpy numpy-financial numpyro
    oauthlib ollama omegaconf onnx onnxscript open3d openai openpyxl openvino opt-einsum optax optimum
    optuna oracledb orjson ortools osqp outcome overrides packaging pandas pandas-gbq pandera panel param
    parameterized paramiko parsel parso passlib pathspec pathvalidate patsy pdf2image pdfplumber peewee peft
    pendulum pexpect pg8000 pgvector phonenumbers pika pikepdf pint pip platformdirs playwright plotly
    plotnine pluggy ply pmdarima pooch portalocker prefect prettytable prometheus-client prompt-toolkit
    prophet psutil psycopg psycopg-pool ptyprocess pulp py4j pyarrow pyasn1 pybind11 pycocotools pycodestyle
    pycountry pycparser pycurl pydantic pydantic-ai pydantic-core pydantic-extra-types pydantic-settings
    pydash pydeck pydicom pydot pydub pyflakes pygame pyglet pygments pyiceberg pylint pymatgen pymc pymongo
    pymssql pymupdf pymysql pyodbc pyogrio pyomo pyotp pyparsing pypdf pypdfium2 pyperclip pyperf pyproj
    pyqtgraph pyramid pyreadstat pyrsistent pyspark pytensor pytesseract pytest pytest-asyncio
    pytest-benchmark pytest-cov pytest-django pytest-mock python-multipart pytorch-lightning pytz pyvista
    pyxlsb qdrant-client qiskit qrcode qtpy quart questionary qutip rapidfuzz rasterio ray rdflib rdkit
    redis referencing regex reportlab requests requests-cache requests-mock requests-oauthlib
    requests-toolbelt responses respx retrying rich rich-click rioxarray rq rsa rtree rustworkx s3fs
    s3transfer sacrebleu sacremoses safetensors sagemaker sanic scanpy schedule schema scipy scrapy seaborn
    selenium semantic-version semver sentence-transformers sentencepiece sentry-sdk setproctitle setuptools
    setuptools-scm sglang sh shap shapely simplejson simpy six sktime slack-sdk smart-open sniffio
    sortedcontainers sounddevice soundfile soupsieve spacy sparse sphinx sqlalchemy sqlalchemy-utils sqlglot
    sqlmodel sqlparse sse-starlette stable-baselines3 starlette statsmodels streamlit stripe structlog
    supabase symengine sympy tables tabulate tblib tenacity tensorboard tensordict tensorflow-datasets
    tensorflow-hub tensorflow-probability tensorflow-text tensorstore termcolor testcontainers textblob
    textual tf-keras tf2onnx thefuzz thinc threadpoolctl thrift tifffile tiktoken time-machine timm tinycss2
    tinydb tldextract tokenizers toml tomli tomli-w tomlkit toolz torch torch-geometric torchao torchaudio
    torchdata torchmetrics torchtext torchvision tornado tox tqdm traitlets transformers tree-sitter trimesh
    trino trio trl truststore twilio twisted typeguard typer typing-extensions typing-inspect tyro tzdata
    tzlocal ujson ultralytics uncertainties unidecode uproot urllib3 uvicorn uvloop validators virtualenv
    vllm voluptuous vtk waitress wandb watchdog watchfiles wcwidth weasyprint webcolors websockets werkzeug
    wheel wordcloud wrapt wsproto wtforms xarray xformers xlrd xlsxwriter xlwt xmlschema xmltodict xxhash
    yarl yfinance zarr zeep zipp zstandard
""".split()

# Where several distributions provide one module, an environment must hold only one. The usual one is first.
PROVIDERS_OF_MODULE = {
    "_pytest": ("pytest",),
    "absl": ("absl-py",),
    "airflow": ("apache-airflow",),
    "antlr4": ("antlr4-python3-runtime",),
    "argon2": ("argon2-cffi",),
    "attr": ("attrs",),
    "azure.core": ("azure-core",),
    "azure.cosmos": ("azure-cosmos",),
    "azure.identity": ("azure-identity",),
    "azure.keyvault.secrets": ("azure-keyvault-secrets",),
    "azure.servicebus": ("azure-servicebus",),
    "azure.storage.blob": ("azure-storage-blob",),
    "azure.storage.filedatalake": ("azure-storage-file-datalake",),
    "azure.storage.queue": ("azure-storage-queue",),
    "backports.zoneinfo": ("backports-zoneinfo",),
    "Bio": ("biopython",),
    "bs4": ("beautifulsoup4",),
    "bson": ("pymongo",),
    "cairo": ("pycairo",),
    "cassandra": ("cassandra-driver",),
    "cattr": ("cattrs",),
    "community": ("python-louvain",),
    "cpuinfo": ("py-cpuinfo",),
    "Crypto": ("pycryptodome", "pycrypto"),
    "Cryptodome": ("pycryptodomex",),
    "cupy": ("cupy-cuda12x", "cupy-cuda13x", "cupy-cuda11x", "cupy"),
    "cupyx": ("cupy-cuda12x", "cupy-cuda13x", "cupy-cuda11x", "cupy"),
    "cv2": (
        "opencv-python",
        "opencv-python-headless",
        "opencv-contrib-python",
        "opencv-contrib-python-headless",
    ),
    "Cython": ("cython",),
    "databricks.sdk": ("databricks-sdk",),
    "databricks.sql": ("databricks-sql-connector",),
    "dateutil": ("python-dateutil",),
    "decouple": ("python-decouple",),
    "delta": ("delta-spark",),
    "discord": ("discord-py", "py-cord"),
    "distutils": ("setuptools",),
    "django_filters": ("django-filter",),
    "dns": ("dnspython",),
    "docx": ("python-docx",),
    "dotenv": ("python-dotenv",),
    "engineio": ("python-engineio",),
    "factory": ("factory-boy",),
    "faiss": ("faiss-cpu", "faiss-gpu"),
    "ffmpeg": ("ffmpeg-python",),
    "fitz": ("pymupdf",),
    "fontTools": ("fonttools",),
    "fpdf": ("fpdf2", "fpdf"),
    "functorch": ("torch",),
    "gi": ("pygobject",),
    "git": ("gitpython",),
    "github": ("pygithub",),
    "gitlab": ("python-gitlab",),
    "google.api": ("googleapis-common-protos",),
    "google.api_core": ("google-api-core",),
    "google.auth": ("google-auth",),
    "google.cloud.aiplatform": ("google-cloud-aiplatform",),
    "google.cloud.bigquery": ("google-cloud-bigquery",),
    "google.cloud.firestore": ("google-cloud-firestore",),
    "google.cloud.logging": ("google-cloud-logging",),
    "google.cloud.pubsub": ("google-cloud-pubsub",),
    "google.cloud.pubsub_v1": ("google-cloud-pubsub",),
    "google.cloud.secretmanager": ("google-cloud-secret-manager",),
    "google.cloud.spanner": ("google-cloud-spanner",),
    "google.cloud.storage": ("google-cloud-storage",),
    "google.cloud.vision": ("google-cloud-vision",),
    "google.genai": ("google-genai",),
    "google.generativeai": ("google-generativeai",),
    "google.oauth2": ("google-auth",),
    "google.protobuf": ("protobuf",),
    "google.rpc": ("googleapis-common-protos",),
    "googleapiclient": ("google-api-python-client",),
    "graphql": ("graphql-core",),
    "gridfs": ("pymongo",),
    "grpc": ("grpcio",),
    "grpc_status": ("grpcio-status",),
    "grpc_tools": ("grpcio-tools",),
    "haiku": ("dm-haiku",),
    "hydra": ("hydra-core",),
    "ibis": ("ibis-framework",),
    "ignite": ("pytorch-ignite",),
    "imblearn": ("imbalanced-learn",),
    "IPython": ("ipython",),
    "jose": ("python-jose",),
    "jwt": ("pyjwt",),
    "kafka": ("kafka-python",),
    "Levenshtein": ("levenshtein",),
    "llama_cpp": ("llama-cpp-python",),
    "magic": ("python-magic",),
    "markdown_it": ("markdown-it-py",),
    "mlflow": ("mlflow", "mlflow-skinny"),
    "mpl_toolkits": ("matplotlib",),
    "mpl_toolkits.basemap": ("basemap",),
    "multipart": ("python-multipart", "multipart"),
    "mysql.connector": ("mysql-connector-python",),
    "MySQLdb": ("mysqlclient",),
    "nacl": ("pynacl",),
    "netCDF4": ("netcdf4",),
    "odf": ("odfpy",),
    "onnxruntime": (
        "onnxruntime",
        "onnxruntime-gpu",
        "onnxruntime-directml",
        "onnxruntime-openvino",
        "onnxruntime-training",
    ),
    "open_clip": ("open-clip-torch",),
    "OpenGL": ("pyopengl",),
    "opensearchpy": ("opensearch-py",),
    "OpenSSL": ("pyopenssl",),
    "opentelemetry": ("opentelemetry-api",),
    "opentelemetry.exporter.otlp": ("opentelemetry-exporter-otlp",),
    "opentelemetry.sdk": ("opentelemetry-sdk",),
    "orbax.checkpoint": ("orbax-checkpoint",),
    "osgeo": ("gdal",),
    "ot": ("pot",),
    "paddle": ("paddlepaddle", "paddlepaddle-gpu"),
    "paho.mqtt": ("paho-mqtt",),
    "pdfminer": ("pdfminer-six",),
    "PIL": ("pillow", "pillow-simd"),
    "pkg_resources": ("setuptools",),
    "polars": ("polars", "polars-lts-cpu", "polars-u64-idx"),
    "pptx": ("python-pptx",),
    "progressbar": ("progressbar2",),
    "proto": ("proto-plus",),
    "psycopg2": ("psycopg2-binary", "psycopg2"),
    "pylab": ("matplotlib",),
    "pynvml": ("nvidia-ml-py",),
    "PyPDF2": ("pypdf2",),
    "PyQt5": ("pyqt5",),
    "PyQt6": ("pyqt6",),
    "pyro": ("pyro-ppl",),
    "PySide2": ("pyside2",),
    "PySide6": ("pyside6", "pyside6-essentials"),
    "pythonjsonlogger": ("python-json-logger",),
    "pywt": ("pywavelets",),
    "pyximport": ("cython",),
    "rest_framework": ("djangorestframework",),
    "rpds": ("rpds-py",),
    "ruamel.yaml": ("ruamel-yaml",),
    "serial": ("pyserial",),
    "shapefile": ("pyshp",),
    "SimpleITK": ("simpleitk",),
    "skimage": ("scikit-image",),
    "sklearn": ("scikit-learn",),
    "skopt": ("scikit-optimize",),
    "slugify": ("python-slugify",),
    "snappy": ("python-snappy",),
    "snowflake.connector": ("snowflake-connector-python",),
    "snowflake.snowpark": ("snowflake-snowpark-python",),
    "snowflake.sqlalchemy": ("snowflake-sqlalchemy",),
    "socketio": ("python-socketio",),
    "socks": ("pysocks",),
    "speech_recognition": ("speechrecognition",),
    "strawberry": ("strawberry-graphql",),
    "telegram": ("python-telegram-bot",),
    "tensorboardX": ("tensorboardx",),
    "tensorflow": (
        "tensorflow",
        "tensorflow-cpu",
        "tensorflow-gpu",
        "tensorflow-macos",
        "tensorflow-intel",
        "tensorflow-rocm",
        "tf-nightly",
    ),
    "tree": ("dm-tree",),
    "triton": ("triton", "pytorch-triton", "triton-windows"),
    "tvm": ("apache-tvm",),
    "umap": ("umap-learn",),
    "upath": ("universal-pathlib",),
    "usb": ("pyusb",),
    "vcr": ("vcrpy",),
    "vertexai": ("google-cloud-aiplatform",),
    "vtkmodules": ("vtk",),
    "weaviate": ("weaviate-client",),
    "websocket": ("websocket-client",),
    "whisper": ("openai-whisper",),
    "win32api": ("pywin32",),
    "win32com": ("pywin32",),
    "win32con": ("pywin32",),
    "wx": ("wxpython",),
    "xdist": ("pytest-xdist",),
    "xgboost": ("xgboost", "xgboost-cpu"),
    "yaml": ("pyyaml",),
    "z3": ("z3-solver",),
    "zmq": ("pyzmq",),
    "zope.interface": ("zope-interface",),
}

# These packages belong to nobody. Many distributions each put a module inside them.
NAMESPACES = (
    "azure",
    "azure.ai",
    "azure.keyvault",
    "azure.mgmt",
    "azure.storage",
    "backports",
    "databricks",
    "google",
    "google.cloud",
    "jaraco",
    "mysql",
    "nvidia",
    "orbax",
    "paho",
    "ruamel",
    "snowflake",
    "sphinxcontrib",
    "zope",
)

# These are in the standard library of only some versions of Python, so `sys` may not list them.
ONCE_OR_LATER_STANDARD = frozenset(
    """
    __builtin__ __main__ aifc annotationlib asynchat asyncore audioop binhex cgi cgitb chunk compression
    ConfigParser cPickle crypt cStringIO dummy_threading formatter httplib imghdr imp lib2to3 macpath mailcap
    msilib nis nntplib ossaudiodev parser pipes profiling Queue smtpd sndhdr spwd StringIO sunau symbol
    telnetlib test Tkinter tomllib urllib2 urlparse uu xdrlib
    """.split()
)
