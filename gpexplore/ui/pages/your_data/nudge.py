"""Panel can strand an update that closely follows a large one, until it has another to send. This gives it another."""

from gpexplore.ui import markup
from gpexplore.ui.session import Session

PAUSE_SECONDS = 0.4
# The first may itself come while the large one is being written.
NUDGES = 2


class Nudge:
    def __init__(self, session: Session) -> None:
        self.pane = markup.html(visible=False)
        self._session, self._left = session, 0

    def __call__(self) -> None:
        if not self._left:
            self._session.later(PAUSE_SECONDS, self._send)
        self._left = NUDGES

    def _send(self) -> None:
        self.pane.object = "" if self.pane.object else " "
        self._left -= 1
        if self._left:
            self._session.later(PAUSE_SECONDS, self._send)
