"""The main window: the sidebar, and the page that it has chosen."""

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
from bisect_core.model.request import Request
from bisect_core.telling import wording
from envs import gpus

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
        self._refreshes = 0

        self.sidebar, self.pages = Sidebar(), QStackedWidget()
        self.setup, self.machine = SetupPage(self.tasks), MachinePage(self.tasks)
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
        self.hide()
        self.tasks.close()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self._show_setup()
        self.setup.open_script(
            next(Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile())
        )

    def _show(self, page: QWidget) -> None:
        self.pages.setCurrentWidget(page)
        self.sidebar.select(page.id if isinstance(page, HuntPage) else None)

    def _show_setup(self) -> None:
        self._show(self.setup)
        self.setup.editor.setFocus()

    def _begin_hunt(self) -> None:
        if self.setup.form.mode is Mode.KERNELS:
            self.setup.form.mode = Mode.RELEASES
        self._show_setup()

    def _begin_comparison(self) -> None:
        self.setup.form.mode = Mode.KERNELS
        self._show_setup()

    def _look_at_gpus(self) -> None:
        def show(survey: Survey) -> None:
            self.sidebar.show_gpus(survey)
            self.setup.form.options.offer_cards(survey.cards)
            for page in self._hunt_pages.values():
                page.next_steps.cards = survey.cards
            if survey.cards:
                QTimer.singleShot(_GPU_INTERVAL_MS, self, self._look_at_gpus)

        self.tasks.call(gpus.survey, show, lambda _: None)

    def _show_machine(self) -> None:
        self._show(self.machine)
        self.machine.refresh()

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
        if hunt_id not in self._hunt_pages:
            page = self._hunt_pages[hunt_id] = HuntPage(hunt_id, self.tasks)
            page.changed.connect(self._refresh)
            page.edit_asked.connect(self._edit)
            page.created.connect(self._start_hunt)
            self.pages.addWidget(page)
        return self._hunt_pages[hunt_id]

    def _refresh(self) -> None:
        self._refreshes += 1
        turn, button = self._refreshes, self.sidebar.machine_button

        def show(summaries: list[saved_hunts.Summary]) -> None:
            if turn == self._refreshes:
                self.sidebar.show_hunts(
                    summaries, [key for key, page in self._hunt_pages.items() if page.is_running]
                )
                self._show(self.pages.currentWidget() or self.setup)

        def point_to_trouble(_: object) -> None:
            button.setText("This machine · needs a look")

        self.tasks.call(saved_hunts.summaries, show, point_to_trouble)
        self.tasks.call(
            doctor.usage,
            lambda use: button.setText(f"This machine · cache {wording.size(use.size)}"),
            point_to_trouble,
        )
