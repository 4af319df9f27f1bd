"""The page about this machine: what `doctor` checks, and the cache."""

from datetime import datetime
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QLineEdit, QTreeWidgetItem, QWidget

from app.actions import doctor
from app.gui.kit import theme
from app.gui.kit.tasks import Tasks
from app.gui.kit.widgets import STRETCH, button, column, label, row, show_problem, table, tooltip
from bisect_core.model.errors import Problem
from bisect_core.model.request import Indexes
from bisect_core.telling import wording
from envs.cache import environment_cache

_SCHEDULER_SCHEMES = ("tcp://", "tls://")


class MachinePage(QWidget):
    # The cache may have another size now.
    changed = Signal()

    def __init__(self, tasks: Tasks) -> None:
        super().__init__()
        self._tasks = tasks
        self.banner = label(role="banner", wrap=True)
        self.checks = table("", "Part", "State")
        self.others = QLineEdit(placeholderText="SSH hosts, or a Dask scheduler such as tls://host:8786")
        self.others.setAccessibleName("Other machines")
        self.others.returnPressed.connect(self.refresh)

        self.usage = label("Cache", "heading")
        self.environments = table("Environment", "Size", "Last used")
        self.limit = QLineEdit(placeholderText="Such as 30GB")
        self.limit.setFixedWidth(130)
        self.limit.setAccessibleName("Limit of the cache")
        self.limit.returnPressed.connect(self._set_limit)
        self.limit_button = button("Set the limit", self._set_limit)
        self.clear_button = button("Clear the cache", partial(self._prune, 0))

        layout = column(
            row(label("This machine", "headline"), STRETCH, button("Check again", self.refresh, keys="F5")),
            self.banner,
            self.checks,
            row(self.others, button("Check those too", self.refresh)),
            row(self.usage, STRETCH, self.limit, self.limit_button, self.clear_button),
            self.environments,
            spacing=14,
        )
        layout.setContentsMargins(28, 22, 28, 24)
        layout.setStretchFactor(self.checks, 3)
        layout.setStretchFactor(self.environments, 2)
        self.setLayout(layout)
        self.banner.hide()

    def refresh(self) -> None:
        self._complain(None)
        self.checks.clear()
        self.checks.addTopLevelItem(QTreeWidgetItem(["", "Checking…"]))
        other_machines = self.others.text().split()
        self._tasks.call(partial(_checks, other_machines), self._show_checks, self._complain)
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
            last_used = f"{datetime.fromtimestamp(entry.used):%Y-%m-%d %H:%M}"
            cells = [entry.manifest.title, wording.size(entry.size), last_used]
            self.environments.addTopLevelItem(QTreeWidgetItem(cells))
        self.changed.emit()

    def _set_limit(self) -> None:
        self._complain(None)
        self._tasks.call(partial(_save_limit, self.limit.text()), self._prune, self._complain)

    def _prune(self, limit: int) -> None:
        self._tasks.call(partial(_usage_after_pruning, limit), self._show_usage, self._complain)

    def _complain(self, problem: Problem | None) -> None:
        show_problem(self.banner, problem)


def _checks(addresses: list[str]) -> list[doctor.Check]:
    """Check the machines at these addresses, and then this one."""
    cluster = next((address for address in addresses if address.startswith(_SCHEDULER_SCHEMES)), None)
    hosts = [address for address in addresses if address != cluster]
    return doctor.machines(hosts, cluster) + doctor.checks(Indexes())


def _save_limit(text: str) -> int:
    limit = environment_cache.parse_size(text)
    environment_cache.set_size_limit(limit)
    return limit


def _usage_after_pruning(limit: int) -> doctor.Usage:
    doctor.prune(limit)
    return doctor.usage()
