"""Saves the pictures that a script shows, in place of opening a window and waiting for it to be closed."""

import functools
import io
import itertools
import os
import sys
import weakref
from typing import Any, Callable

from _firstbad import witness

FOLDER = os.environ.get("FIRSTBAD_FIGURES")  # without one, nothing is saved

_MOST_FIGURES = 100  # a loop over a video would show thousands
_WINDOW_BACKENDS = ("gtk", "macosx", "nbagg", "notebook", "qt", "tk", "webagg", "wx")
_TOOLKITS = ("tkinter", "PyQt4", "PyQt5", "PyQt6", "PySide", "PySide2", "PySide6", "wx", "gi")
_KEYS_THAT_QUIT = (ord("q"), 27)


class Album:
    """The pictures that this process has shown."""

    def __init__(self) -> None:
        self._count = 0

    def add(self, draw: Callable[[], bytes]) -> None:
        """Save the PNG that `draw` returns, if any, under the first name that is free."""
        if not FOLDER or self._count >= _MOST_FIGURES:
            return
        try:
            picture = draw()
            if picture:
                self._count += 1
                self._write(FOLDER, picture)
        except Exception as error:
            # A window that cannot be drawn does not end a script either.
            sys.stderr.write("%s: %s\n" % (type(error).__name__, error))

    @staticmethod
    def _write(folder: str, picture: bytes) -> None:
        for number in itertools.count(1):
            try:
                with open(os.path.join(folder, "figure-%d.png" % number), "xb") as file:
                    file.write(picture)
                return
            except FileExistsError:
                continue


class Plots:
    """Stands in for matplotlib's windows."""

    def __init__(self) -> None:
        self.wants_windows = False  # without us, the backend would be one that opens them
        self._last_shown: "weakref.WeakKeyDictionary[Any, bytes]" = weakref.WeakKeyDictionary()

    def backend_for(self, asked: Any) -> Any:
        """Return the backend to use. A script that works with a toolkit itself gets what it asks for."""
        is_automatic = not isinstance(asked, str)
        opens_windows = is_automatic or asked.lower().startswith(_WINDOW_BACKENDS)
        if not opens_windows:
            return asked
        self.wants_windows = _has_display() or not is_automatic
        if not is_automatic and any(name in sys.modules for name in _TOOLKITS):
            return asked
        return "agg"

    def show(self, figure: Any) -> None:
        _album.add(lambda: self._if_changed(figure))

    def _if_changed(self, figure: Any) -> bytes:
        """A figure that stays open is shown again with each later one."""
        buffer = io.BytesIO()
        figure.savefig(buffer, format="png")
        picture = buffer.getvalue()
        if self._last_shown.get(figure) == picture:
            return b""
        self._last_shown[figure] = picture
        return picture


_album = Album()
_plots = Plots()


def _has_display() -> bool:
    return sys.platform != "linux" or bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))


def _replace(owner: Any, name: str, function: Callable[..., Any]) -> None:
    if hasattr(owner, name):
        setattr(owner, name, functools.wraps(getattr(owner, name))(function))


def choose_backend(matplotlib: Any) -> None:
    settings = matplotlib.rcParams
    validate = settings.validate["backend"]
    # Reading it in the usual way would have matplotlib try out the toolkits.
    asked = dict.__getitem__(settings, "backend")
    settings["backend"] = _plots.backend_for(asked)

    def validate_backend(name: Any) -> Any:
        with witness.OutOfTraceback():
            valid = validate(name)
        return _plots.backend_for(valid) if isinstance(name, str) else valid

    settings.validate["backend"] = validate_backend


def watch_pyplot(pyplot: Any) -> None:
    switch_backend = pyplot.switch_backend

    def show(*arguments: Any, **options: Any) -> None:
        is_a_pause = sys._getframe(1).f_globals is vars(pyplot)
        if is_a_pause:
            return
        managers = pyplot._pylab_helpers.Gcf.get_all_fig_managers()
        for manager in sorted(managers, key=lambda manager: manager.num):
            _plots.show(manager.canvas.figure)

        block = options.get("block", arguments[0] if arguments else None)
        if block is None:
            block = not pyplot.isinteractive()
        if block and _plots.wants_windows:
            pyplot.close("all")  # as the person would have, for the script to go on

    def switch_without_windows(newbackend: Any) -> None:
        with witness.OutOfTraceback():
            switch_backend(_plots.backend_for(newbackend))

    _replace(pyplot, "show", show)
    _replace(pyplot, "switch_backend", switch_without_windows)


def watch_figures(module: Any) -> None:
    _replace(module.Figure, "show", lambda figure, warn=True: _plots.show(figure))


def skip_event_loops(module: Any) -> None:
    """`ginput`, `waitforbuttonpress` and `pause` wait in this loop."""
    _replace(module.FigureCanvasBase, "start_event_loop", lambda canvas, timeout=0: None)


def watch_pillow(module: Any) -> None:
    def draw(image: Any) -> bytes:
        if image.mode not in ("1", "L", "LA", "I;16", "P", "RGB", "RGBA"):
            image = image.convert("RGB")
        buffer = io.BytesIO()
        image.save(buffer, "PNG")
        return buffer.getvalue()

    _replace(module.Image, "show", lambda image, *_, **__: _album.add(lambda: draw(image)))


def watch_opencv(cv2: Any) -> None:
    # A loop that waits for a key ends on q or on Escape. One that only polls must see all its frames.
    keys = itertools.cycle(_KEYS_THAT_QUIT)

    def wait_for_key(delay: int = 0) -> int:
        return next(keys) if delay <= 0 else -1

    def draw(picture: Any) -> bytes:
        if getattr(picture, "dtype", None) in ("float32", "float64"):
            picture = (picture * 255).clip(0, 255).astype("uint8")  # as a window would scale it
        return bytes(cv2.imencode(".png", picture)[1].tobytes())

    def show(winname: str, mat: Any) -> None:
        if mat is None:
            with witness.OutOfTraceback():
                cv2.imencode(".png", mat)  # this raises OpenCV's own error, as showing nothing does
        _album.add(lambda: draw(mat))

    _replace(cv2, "imshow", show)
    _replace(cv2, "waitKey", wait_for_key)
    _replace(cv2, "waitKeyEx", wait_for_key)
    _replace(cv2, "pollKey", lambda: -1)
    for name in "namedWindow moveWindow resizeWindow setWindowTitle destroyWindow destroyAllWindows".split():
        _replace(cv2, name, lambda *_, **__: None)
