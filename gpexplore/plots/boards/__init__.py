"""A board is all that a live page shows of a scenario, without the widgets. Notebooks and lessons use them too."""

from gpexplore.plots.boards.board import Board
from gpexplore.runtime.registry import load_pieces

load_pieces(__name__, __path__)

BOARDS = {board.key: board for board in Board.__subclasses__()}
