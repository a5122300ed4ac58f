"""The lineup on the teacher's screen: panels to tap, to count hands under, or only to look at."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import anywidget
import traitlets

from explorer.plots.lineup_svg import columns_for
from explorer.voting.rounds import QUESTION, image_address
from explorer.voting.session import Stage


class Grid(anywidget.AnyWidget):
    """Reports counts as they are entered, and asks each second for the votes of an open round."""

    _esm = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")
    # Here and not with the app's style sheets, so that the panel also works alone.
    _css = Path(__file__).with_name("round.css").read_text(encoding="utf-8")
    images = traitlets.List(traitlets.Unicode()).tag(sync=True)
    view = traitlets.Dict().tag(sync=True)

    def __init__(self, on_counts: Callable[[list[int]], None], on_poll: Callable[[], None]) -> None:
        super().__init__()
        self._on_counts, self._on_poll = on_counts, on_poll
        self._svgs: Sequence[str] = ()
        self._serial = 0
        self.on_msg(self._received)

    def show(self, stage: Stage) -> None:
        if (shown := stage.round) is None:
            return
        entry = None if shown.revealed or stage.mode == "class" else stage.mode
        with self.hold_sync():
            if stage.svgs is not self._svgs:
                self._svgs, self.images = stage.svgs, list(map(image_address, stage.svgs))
                self._serial += 1
            self.view = {
                "serial": self._serial,
                "question": QUESTION,
                "columns": columns_for(shown.panels),
                "entry": entry,
                "live": shown.is_open,
                "revealed": shown.revealed,
                # Neither the target nor a class's picks reach the page before the reveal.
                "targets": list(shown.targets) if shown.revealed else [],
                "counts": list(shown.counts) if shown.revealed or entry else [],
            }

    def _received(self, _widget: object, message: dict[str, Any], _buffers: object) -> None:
        if "counts" in message:
            self._on_counts(message["counts"])
        else:
            self._on_poll()
