"""The buttons under an answer, and the dialogs in which they ask for what they need."""

import math
import re
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QDialog, QFileDialog, QLineEdit, QWidget

from app.actions import amendments
from app.gui.hunt import jobs
from app.gui.hunt.story_panels import diff_view
from app.gui.kit.fields import Fields, text_in, words_in
from app.gui.kit.tasks import Tasks
from app.gui.kit.widgets import STRETCH, Item, button, column, label, row, show_problem, text_view
from app.gui.setup.more_options import CommitOptions
from bisect_core.model.cards import Card
from bisect_core.model.errors import Problem
from bisect_core.model.result import Status
from bisect_core.telling import wording
from bisect_core.viewing.view import View

if TYPE_CHECKING:
    from app.actions.pinning import Pinning


class Dialog(QDialog):
    """`accept` may raise a Problem, which keeps it open."""

    def __init__(
        self, parent: QWidget, title: str, verb: str, accept: Callable[[], object], *items: Item
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setMinimumWidth(620)
        self._accept, self.error = accept, label(role="error", wrap=True)
        self.error.hide()
        self.button = button(verb, self._try, "primary")
        self.button.setDefault(True)
        buttons = row(STRETCH, button("Cancel", self.reject), self.button)
        self.setLayout(layout := column(label(title, "heading"), *items, self.error, buttons, spacing=12))
        layout.setContentsMargins(22, 20, 22, 20)
        self.open()

    def _try(self) -> None:
        try:
            self._accept()
        except (Problem, OSError) as problem:
            show_problem(self.error, Problem(str(problem)))
        else:
            self.accept()


class NextSteps(QWidget):
    asked = Signal(dict)  # these changes to the request
    failed = Signal(object)

    def __init__(self, hunt_id: str, tasks: Tasks) -> None:
        super().__init__()
        self._id, self._tasks = hunt_id, tasks
        self._view: View | None = None
        self.cards: Sequence[Card] = ()
        self.story_button = button("Is it fixed, and whose fault?", self._go_on)
        self.commit_button = button("Find the commit…", self._ask_for_repository)
        self.shrink_button = button("Shrink the script", self._shrink)
        self.grid_button = button("Try other conditions…", self._ask_for_conditions)
        self.pin_button = button("Pin in a file…", self._choose_file)
        self.setLayout(
            row(
                self.story_button,
                self.commit_button,
                self.shrink_button,
                self.grid_button,
                self.pin_button,
                STRETCH,
            )
        )
        self.hide()

    def show_view(self, view: View) -> None:
        self._view, request, result = view, view.request, view.result
        self.setVisible(result is not None and result.status in (Status.FOUND, Status.RANGE))
        if result:
            is_its_own = result.blame is None or result.blame.package == request.name
            is_cut_short = "--thorough" in result.message
            self.story_button.setText(
                "Check the rest too" if is_cut_short else "Is it fixed, and whose fault?"
            )
            self.story_button.setVisible(
                bool(
                    (request.followups.quick or is_cut_short)
                    and result.first_bad
                    and not result.commit
                    and not request.criteria.by_hand
                )
            )
            self.commit_button.setVisible(
                bool(request.target.package)
                and result.status is Status.FOUND
                and not result.commit
                and is_its_own
            )
            self.shrink_button.setText(
                "Save the shrunk script…" if result.shrunk_script else "Shrink the script"
            )
            self.shrink_button.setVisible(bool(request.workload.script) and not request.criteria.by_hand)
            self.grid_button.setVisible(not request.criteria.by_hand)
            self.pin_button.setVisible(
                bool(result.specifier or result.blame or (result.first_fixed and request.target.package))
            )

    def show_shrunk(self) -> None:
        view = self._view
        if view and view.result and (shrunk := view.result.shrunk_script):
            text = text_view("Shrunk script")
            text.setPlainText(shrunk)
            title = f"Down to {wording.count(len(shrunk.splitlines()), 'line')}, which the issue now shows"
            Dialog(self, title, "Save…", partial(self._save_shrunk, view, shrunk), text)

    def _go_on(self) -> None:
        self.asked.emit(
            {"quick": False} if self._view and self._view.request.followups.quick else {"thorough": True}
        )

    def _shrink(self) -> None:
        if self._view and self._view.result and self._view.result.shrunk_script:
            self.show_shrunk()
        else:
            self.asked.emit({"shrink": True})

    def _save_shrunk(self, view: View, shrunk: str) -> None:
        name, _ = QFileDialog.getSaveFileName(
            self, "Save the shrunk script", str(Path(view.request.workload.folder, "shrunk.py"))
        )
        if name:
            amendments.save_shrunk(view.request, shrunk, Path(name))

    def _ask_for_repository(self) -> None:
        assert self._view
        fields, view = Fields(), self._view
        repository, options = (
            QLineEdit(view.request.commits.repo or amendments.suggested_repository(view) or ""),
            CommitOptions(fields),
        )
        options.fill(view.request)

        def accept() -> None:
            if not text_in(repository):
                raise Problem("name the repository: a folder or a URL")
            self.asked.emit({"repo": text_in(repository), **options.values()})

        field = fields.field("Repository: a URL, or a clone of yours, which is only read", None, repository)
        Dialog(
            self,
            "Find the commit",
            "Search",
            accept,
            field,
            label(_estimate(view), "muted", wrap=True),
            options.layout,
        )

    def _ask_for_conditions(self) -> None:
        assert self._view
        fields, sides = Fields(), self._view.sides or ()
        common = (
            [one for one in sides[1].build.recipe.pythons if one in sides[0].build.recipe.pythons]
            if sides
            else []
        )
        edits = {
            "python": QLineEdit(",".join(sorted(common, key=lambda one: int(one[2:])))),
            "gpu": QLineEdit(
                ",".join(str(card.index) for card in self.cards) * (len(self.cards) > 1),
                placeholderText="0,1",
            ),
            "index": QLineEdit(placeholderText="cpu,cu124 or URLs"),
        }
        variables = QLineEdit(placeholderText="CUDA_LAUNCH_BLOCKING=0,1")

        def accept() -> None:
            settings = [f"{name}={text}" for name, edit in edits.items() if (text := text_in(edit))]
            if not (
                grid := amendments.parse_grid(
                    [*settings, *(f"env:{one}" for one in words_in(variables, "grid"))]
                )
            ):
                raise Problem("give at least one condition")
            self.asked.emit({"grid": grid})

        titles = ("Interpreters", "GPUs", "Builds or indexes", "Environment variables")
        rows = [
            fields.field(title, None, edit)
            for title, edit in zip(titles, [*edits.values(), variables], strict=True)
        ]
        Dialog(self, "Run both sides under every combination of these", "Run", accept, *rows)

    def _choose_file(self) -> None:
        assert self._view
        name, _ = QFileDialog.getOpenFileName(
            self, "The file to patch", self._view.request.workload.folder, "Requirements (*.txt *.in *.toml)"
        )
        if name:
            self._tasks.call(
                partial(jobs.plan_pin, self._id, Path(name)), self._offer_patch, self.failed.emit
            )

    def _offer_patch(self, plan: "Pinning") -> None:
        diff = diff_view()
        diff.setPlainText(plan.diff or "It avoids the bad releases already." * (not plan.warnings))
        dialog = Dialog(
            self,
            f"Keep {plan.path.name} off the bad releases",
            "Apply",
            plan.apply,
            diff,
            label(" ".join(plan.warnings), wrap=True),
        )
        dialog.button.setEnabled(bool(plan.diff))


def _estimate(view: View) -> str:
    """Before the repository is there, the days between the releases stand for its commits."""
    cells = [view.cell(side.label) for side in view.sides or ()]
    dates = [cell.released for cell in cells if cell and cell.released]
    days = (max(dates) - min(dates)).days if len(dates) == 2 else 60
    builds = round(math.log2(3 * days + 2)) + 2
    own = view.sides[1].build if view.sides else None
    is_pure = own and re.search(rf"(?i){own.subject.replace('-', '_')}-[^/\s]*-none-any\.whl", own.lock)
    if is_pure:
        return f"About {builds} builds of a few seconds each: around {wording.duration(4 * builds)}."
    return (
        f"About {builds} builds. It has compiled code, so allow the time of 3 to {builds} full builds of it."
    )
