"""This machine: what `doctor` checks, and the cache."""

from datetime import datetime
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QLineEdit, QTreeWidgetItem, QWidget

from app.actions import doctor
from app.gui.kit import theme
from app.gui.kit.tasks import Tasks
from app.gui.kit.widgets import STRETCH, button, column, label, row, show_problem, table, tooltip
from bisect_core.model.request import Indexes
from bisect_core.telling import wording
from envs.cache import environment_cache


class MachinePage(QWidget):
    changed = Signal()

    def __init__(self, tasks: Tasks) -> None:
        super().__init__()
        self._tasks = tasks
        self.checks, self.environments = table("", "Part", "State"), table("Environment", "Size", "Last used")
        self.usage, self.banner = label("Cache", "heading"), label(role="banner", wrap=True)
        self._complain = partial(show_problem, self.banner)
        self.limit = QLineEdit(placeholderText="Such as 30GB")
        self.limit.setFixedWidth(130)
        self.limit.setAccessibleName("Limit of the cache")
        self.limit.returnPressed.connect(self._set_limit)
        self.limit_button = button("Set the limit", self._set_limit)
        self.clear_button = button("Clear the cache", lambda: self._prune(0))
        title = row(
            label("This machine", "headline"), STRETCH, button("Check again", self.refresh, keys="F5")
        )
        self.others = QLineEdit(placeholderText="SSH hosts, or a Dask scheduler such as tls://host:8786")
        self.others.setAccessibleName("Other machines")
        self.others.returnPressed.connect(self.refresh)
        others = row(self.others, button("Check those too", self.refresh))
        controls = row(self.usage, STRETCH, self.limit, self.limit_button, self.clear_button)
        self.setLayout(
            layout := column(title, self.banner, self.checks, others, controls, self.environments, spacing=14)
        )
        layout.setContentsMargins(28, 22, 28, 24)
        layout.setStretchFactor(self.checks, 3)
        layout.setStretchFactor(self.environments, 2)
        self.banner.hide()

    def refresh(self) -> None:
        self._complain(None)
        self.checks.clear()
        self.checks.addTopLevelItem(QTreeWidgetItem(["", "Checking…"]))
        self._tasks.call(partial(_checks, self.others.text().split()), self._show_checks, self._complain)
        self._tasks.call(doctor.usage, self._show_usage, self._complain)

    def _show_checks(self, checks: list[doctor.Check]) -> None:
        self.checks.clear()
        colours = theme.colours()
        for check in checks:
            item = QTreeWidgetItem(["✓" if check.ok else "✗", check.topic, check.detail])
            item.setForeground(0, QColor(colours.good if check.ok else colours.bad))
            item.setToolTip(2, tooltip(check.detail))
            self.checks.addTopLevelItem(item)

    def _show_usage(self, usage: doctor.Usage) -> None:
        self.usage.setText(f"Cache: {usage}")
        self.environments.clear()
        for entry in reversed(usage.environments):
            used = f"{datetime.fromtimestamp(entry.used):%Y-%m-%d %H:%M}"
            self.environments.addTopLevelItem(
                QTreeWidgetItem([entry.seal.title, wording.size(entry.size), used])
            )
        self.changed.emit()

    def _set_limit(self) -> None:
        self._complain(None)
        self._tasks.call(partial(_save_limit, self.limit.text()), self._prune, self._complain)

    def _prune(self, limit: int) -> None:
        self._tasks.call(partial(_pruned, limit), self._show_usage, self._complain)


def _checks(others: list[str]) -> list[doctor.Check]:
    cluster = next((one for one in others if one.startswith(("tcp://", "tls://"))), None)
    return doctor.machines([one for one in others if one != cluster], cluster) + doctor.checks(Indexes())


def _save_limit(text: str) -> int:
    environment_cache.set_size_limit(limit := environment_cache.parse_size(text))
    return limit


def _pruned(limit: int) -> doctor.Usage:
    doctor.prune(limit)
    return doctor.usage()
