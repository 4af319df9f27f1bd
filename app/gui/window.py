"""The main window: the sidebar, and the page that it has chosen."""

import logging
from functools import partial
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QIcon
from PySide6.QtWidgets import QMainWindow, QStackedWidget, QWidget

from app.actions import doctor
from app.gui.hunt.hunt_page import HuntPage
from app.gui.kit import theme
from app.gui.kit.tasks import Tasks
from app.gui.kit.widgets import panel, row, shortcut
from app.gui.machine_page import MachinePage
from app.gui.setup.form import Mode
from app.gui.setup.setup_page import SetupPage
from app.gui.sidebar import Sidebar
from app.hunt import saved_hunts
from bisect_core.model.cards import Survey
from bisect_core.model.errors import Problem
from bisect_core.model.request import Request
from bisect_core.telling.notes import window_notes
from envs import gpus

logger = logging.getLogger(__name__)

_GPU_INTERVAL_MS = 1500


class Window(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.setWindowTitle("firstbad")
        self.setWindowIcon(QIcon(str(theme.ASSETS / "icon.svg")))
        self.setAcceptDrops(True)
        self.resize(1280, 800)
        self.tasks = Tasks(self)
        self._hunt_pages: dict[str, HuntPage] = {}
        self._latest_refresh = 0

        self.sidebar = Sidebar()
        self.setup = SetupPage(self.tasks)
        self.machine = MachinePage(self.tasks)
        self.pages = QStackedWidget()
        self.pages.addWidget(self.setup)
        self.pages.addWidget(self.machine)
        self.setCentralWidget(panel(row(self.sidebar, self.pages, spacing=0)))

        self.sidebar.new_asked.connect(self._begin_hunt)
        self.sidebar.compare_asked.connect(self._begin_comparison)
        self.sidebar.machine_asked.connect(self._show_machine)
        self.sidebar.hunt_chosen.connect(self._open_hunt)
        self.setup.created.connect(self._start_hunt)
        self.machine.changed.connect(self._refresh)
        shortcut(self, "Ctrl+Q", self.close)

        self._show_setup()
        self._refresh()
        self._look_at_gpus()

    def closeEvent(self, event: QCloseEvent) -> None:
        # Hunts may take a moment to stop, and the window should not look frozen meanwhile.
        self.hide()
        self.tasks.close()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if _dropped_files(event):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self._show_setup()
        self.setup.open_files(_dropped_files(event))

    def _show(self, page: QWidget) -> None:
        self.pages.setCurrentWidget(page)
        self.sidebar.select(page.id if isinstance(page, HuntPage) else None)

    def _show_setup(self) -> None:
        self._show(self.setup)
        self.setup.editor.setFocus()

    def _show_machine(self) -> None:
        self._show(self.machine)
        self.machine.refresh()

    def _begin_hunt(self) -> None:
        if self.setup.form.mode is Mode.KERNELS:
            self.setup.form.mode = Mode.RELEASES
        self._show_setup()

    def _begin_comparison(self) -> None:
        self.setup.form.mode = Mode.KERNELS
        self._show_setup()

    def _edit(self, request: Request) -> None:
        self._show_setup()
        self.setup.show_request(request)

    def _start_hunt(self, hunt_id: str) -> None:
        page = self._page_of(hunt_id)
        self._show(page)
        page.resume()
        page.strip.setFocus()

    def _open_hunt(self, hunt_id: str) -> None:
        page = self._page_of(hunt_id)
        self._show(page)
        if not page.is_running:
            page.load()

    def _page_of(self, hunt_id: str) -> HuntPage:
        """Return the page of a hunt, which is made when it is first needed."""
        if hunt_id not in self._hunt_pages:
            page = HuntPage(hunt_id, self.tasks)
            page.changed.connect(self._refresh)
            page.edit_asked.connect(self._edit)
            page.created.connect(self._start_hunt)
            self.pages.addWidget(page)
            self._hunt_pages[hunt_id] = page
        return self._hunt_pages[hunt_id]

    def _look_at_gpus(self) -> None:
        self.tasks.call(gpus.survey, self._show_gpus, _log_failed_survey)

    def _show_gpus(self, survey: Survey) -> None:
        self.sidebar.show_gpus(survey)
        self.setup.form.options.offer_cards(survey.cards)
        for page in self._hunt_pages.values():
            page.next_steps.cards = survey.cards
        if survey.cards:
            QTimer.singleShot(_GPU_INTERVAL_MS, self, self._look_at_gpus)

    def _refresh(self) -> None:
        """Read the list of hunts and the size of the cache again."""
        self._latest_refresh += 1
        show_hunts = partial(self._show_hunts, self._latest_refresh)
        self.tasks.call(saved_hunts.summaries, show_hunts, self._point_to_machine)
        self.tasks.call(doctor.usage, self._show_usage, self._point_to_machine)

    def _show_hunts(self, refresh: int, summaries: list[saved_hunts.Summary]) -> None:
        # Replies can come out of order, and an old one would undo a newer.
        if refresh != self._latest_refresh:
            return
        running = [hunt_id for hunt_id, page in self._hunt_pages.items() if page.is_running]
        self.sidebar.show_hunts(summaries, running)
        self._show(self.pages.currentWidget() or self.setup)

    def _show_usage(self, usage: doctor.Usage) -> None:
        self.sidebar.machine_button.setText(window_notes.machine_with_cache(usage.size))

    def _point_to_machine(self, problem: Problem) -> None:
        logger.info("The sidebar could not be refreshed: %s", problem)
        self.sidebar.machine_button.setText(window_notes.MACHINE_NEEDS_A_LOOK)


def _dropped_files(event: QDropEvent) -> list[Path]:
    return [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]


def _log_failed_survey(problem: Problem) -> None:
    logger.debug("The GPUs could not be listed: %s", problem)
