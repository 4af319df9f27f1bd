"""The part of the form that is folded away at first."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QCheckBox, QFileDialog, QLineEdit, QWidget

from app.gui.kit.fields import Fields, choice_in, joined, number_in, offer, text_in, words_in
from app.gui.kit.widgets import button, column, combo, label, row
from app.inputs.request_checks import parse_variables
from bisect_core.model.cards import Card
from bisect_core.model.errors import Problem
from bisect_core.model.request import DEFAULT_CONFIDENCE, DEFAULT_MAX_RUNS, Indexes, Request
from bisect_core.model.secrets import HIDDEN
from envs import projects
from envs.gpus.selection import suggested_variant

_FOLLOW_UPS = (
    "Is it fixed, meant, a dependency's? Up to 5 GB",
    "Stop at the first answer",
    "All of them, whatever they download",
)


class CommitOptions:
    """Also in the dialog that goes on from a result to its commit."""

    _TEXTS = ("build", "good_commit", "bad_commit", "nightly_index", "wheel_url")

    def __init__(self, fields: Fields) -> None:
        self.build = QLineEdit(placeholderText="pip install .")
        self.paths, self.good_commit, self.bad_commit = (
            QLineEdit(),
            QLineEdit(placeholderText="Its tag"),
            QLineEdit(placeholderText="Its tag"),
        )
        self.nightly_index = QLineEdit(placeholderText="The project's, if it is known")
        self.wheel_url = QLineEdit(placeholderText="https://…/{commit}/name-1.0-py3-none-any.whl")
        self.no_build = QCheckBox("Build nothing: stop at the range of commits")
        self.layout = column(
            fields.field("How to build a commit (--build)", None, self.build),
            fields.field("Try commits that touch these paths first", None, self.paths),
            row(
                fields.field("The good release's commit", None, self.good_commit),
                fields.field("The bad release's commit", None, self.bad_commit),
            ),
            fields.field("Index of nightlies", None, self.nightly_index),
            fields.field("URL of a commit's wheel", None, self.wheel_url, self.no_build),
            spacing=12,
        )

    def values(self) -> dict[str, Any]:
        texts = {name: text_in(getattr(self, name)) for name in self._TEXTS}
        return texts | {"paths": words_in(self.paths, "repo"), "no_build": self.no_build.isChecked()}

    def fill(self, request: Request) -> None:
        for name in self._TEXTS:
            getattr(self, name).setText(getattr(request.commits, name) or "")
        self.paths.setText(joined(request.commits.paths))
        self.no_build.setChecked(request.commits.no_build)


class Options(QWidget):
    def __init__(self, fields: Fields) -> None:
        super().__init__()
        self._cards: tuple[Card, ...] = ()
        self.requirements = QLineEdit(placeholderText="pillow 'httpx>=0.28'")
        self.requirements_file = QLineEdit(placeholderText="requirements.txt")
        self.python = combo(placeholder="Of its own time")
        self.dependencies = combo(["Of its own time", "As of today"])
        self.gpu, self.variant = combo(placeholder="As the shell has it"), combo(placeholder="The usual one")
        self.follow_ups, self.kernel = combo(_FOLLOW_UPS), QLineEdit(placeholderText="All of the file's")
        self.index_url = QLineEdit(placeholderText="As pip is configured")
        self.extra_index_urls, self.find_links = QLineEdit(), QLineEdit()
        self.no_index, self.pre = QCheckBox("Only these folders, no index"), QCheckBox("Include pre-releases")
        self.args, self.variables = QLineEdit(), QLineEdit(placeholderText="NAME=value OTHER=value")
        self.command, self.folder = (
            QLineEdit(placeholderText="pytest test_x.py -k y"),
            QLineEdit(str(Path.cwd())),
        )
        self.timeout = QLineEdit(placeholderText="Automatic")
        self.confidence = QLineEdit(placeholderText=str(DEFAULT_CONFIDENCE))
        self.max_runs = QLineEdit(placeholderText=str(DEFAULT_MAX_RUNS))
        self.ssh, self.cluster = (
            QLineEdit(placeholderText="gpu-server me@other"),
            QLineEdit(placeholderText="tls://host:8786"),
        )
        self.send, self.commits = (
            QLineEdit(placeholderText="What the script names goes by itself"),
            CommitOptions(fields),
        )
        field = fields.field
        self.setLayout(
            column(
                row(field("Python", None, self.python), field("Dependencies", None, self.dependencies)),
                row(field("GPU", None, self.gpu), field("Build (CUDA, ROCm, CPU)", None, self.variant)),
                fields.error("python", "gpu", "variant"),
                field("More packages (--with)", None, self.requirements),
                field(
                    "Requirements file (-r)",
                    "requirements",
                    self.requirements_file,
                    beside=button("Choose…", self._choose_requirements),
                ),
                field("After the first answer", None, self.follow_ups),
                label("The run", "heading"),
                field("The script's arguments", "args", self.args),
                field("A command in place of the script", "command", self.command),
                field("One kernel of a file of bench_* functions", None, self.kernel),
                field("Environment variables (--env)", "variables", self.variables),
                field("Run in this folder", "folder", self.folder),
                row(
                    field("Timeout (s)", None, self.timeout),
                    field("Confidence", None, self.confidence),
                    field("Most runs", None, self.max_runs),
                ),
                fields.error("timeout", "confidence", "max_runs"),
                label("Indexes", "heading"),
                field("Index URL", "index", self.index_url),
                field("Extra index URLs", None, self.extra_index_urls),
                field("Folders of wheels (--find-links)", None, self.find_links, self.no_index, self.pre),
                label("Other machines", "heading"),
                row(field("Over SSH", None, self.ssh), field("A Dask scheduler", None, self.cluster)),
                field("Also send these files", "machines", self.send),
                label("Commits", "heading"),
                self.commits.layout,
                spacing=12,
            )
        )

    def values(self) -> dict[str, Any]:
        """By the parts of a request."""
        folder = Path(self.folder.text()).expanduser().resolve()
        if not folder.is_dir():
            raise Problem("there is no such folder", "folder")
        return self.commits.values() | {
            "folder": str(folder),
            "args": words_in(self.args, "args"),
            "command": text_in(self.command),
            "pre": self.pre.isChecked(),
            "requirements": words_in(self.requirements, "requirements"),
            "dated": self.dependencies.currentIndex() == 0,
            "python": choice_in(self.python),
            "gpus": tuple((choice_in(self.gpu) or "").split()),
            "variant": choice_in(self.variant),
            "kernel": text_in(self.kernel),
            "quick": self.follow_ups.currentIndex() == 1,
            "thorough": self.follow_ups.currentIndex() == 2,
            "variables": parse_variables(words_in(self.variables, "variables"), {}),
            **asdict(self.indexes()),
            "timeout": number_in(self.timeout, float, "timeout"),
            "confidence": number_in(self.confidence, float, "confidence") or DEFAULT_CONFIDENCE,
            "max_runs": number_in(self.max_runs, int, "max_runs") or DEFAULT_MAX_RUNS,
            "ssh": words_in(self.ssh, "machines"),
            "cluster": text_in(self.cluster),
            "send": words_in(self.send, "machines"),
        }

    def fill(self, request: Request, configured: Indexes) -> None:
        """The reverse of `values`. What pip's own configuration gave stays implicit."""
        own = request.indexes
        is_usual = own.index_url == configured.index_url or HIDDEN in (own.index_url or "")
        self.commits.fill(request)
        self.dependencies.setCurrentIndex(not request.setup.dated)
        self.follow_ups.setCurrentIndex(1 if request.followups.quick else 2 * request.followups.thorough)
        self.pre.setChecked(request.target.pre)
        self.no_index.setChecked(own.no_index)
        for edit, value in (
            (self.requirements, joined(request.setup.requirements)),
            (self.requirements_file, ""),
            (self.index_url, "" if is_usual else own.index_url),
            (
                self.extra_index_urls,
                joined([url for url in own.extra_index_urls if url not in configured.extra_index_urls]),
            ),
            (self.find_links, joined([url for url in own.find_links if url not in configured.find_links])),
            (self.args, joined(request.workload.args)),
            (
                self.variables,
                joined([f"{name}={value}" for name, value in request.workload.variables.items()]),
            ),
            (self.command, request.workload.command),
            (self.kernel, request.workload.kernel),
            (self.folder, request.workload.folder),
            (self.timeout, request.limits.timeout),
            (self.confidence, request.limits.confidence != DEFAULT_CONFIDENCE and request.limits.confidence),
            (self.max_runs, request.limits.max_runs != DEFAULT_MAX_RUNS and request.limits.max_runs),
            (self.ssh, joined(request.machines.ssh)),
            (self.cluster, request.machines.cluster),
            (self.send, joined(request.machines.send)),
        ):
            edit.setText(str(value or ""))
        for box, text in (
            (self.python, request.setup.python),
            (self.gpu, " ".join(request.machines.gpus)),
            (self.variant, request.target.variant),
        ):
            box.setEditText(text or "")

    def offer_cards(self, cards: tuple[Card, ...]) -> None:
        if [card.uuid for card in cards] != [card.uuid for card in self._cards]:
            self._cards, alike = cards, [str(card.index) for card in cards if card.name == cards[0].name]
            together = [f"{' '.join(alike)}  (side by side)"] * (len(alike) > 1)
            offer(self.gpu, [*(f"{card.index}  ({card.name})" for card in cards), *together])

    def offer_variants(self, name: str) -> str | None:
        """Returns the one that suits this machine best."""
        variants = projects.known(name).variants
        best = suggested_variant(variants, self._cards)
        ordered = sorted(variants, key=lambda one: one != best)
        offer(self.variant, [one + "  (suggested)" * (one == best) for one in ordered])
        return best

    @property
    def requirement_files(self) -> list[Path]:
        name = self.requirements_file.text().strip()
        return [Path(self.folder.text()).expanduser() / Path(name).expanduser()] if name else []

    def indexes(self) -> Indexes:
        links = self.find_links.text().strip()
        return Indexes(
            self.index_url.text().strip() or None,
            words_in(self.extra_index_urls, "index"),
            (links,) if links and Path(links).is_dir() else words_in(self.find_links, "index"),
            self.no_index.isChecked(),
        )

    def _choose_requirements(self) -> None:
        path, _ = QFileDialog.getOpenFileName(self, "Requirements file", self.folder.text())
        self.requirements_file.setText(path or self.requirements_file.text())
