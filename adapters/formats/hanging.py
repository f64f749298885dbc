"""An indent for Rich that pads no line, so that copied and piped text has no trailing spaces."""

from dataclasses import dataclass

from rich.cells import cell_len
from rich.console import Console, ConsoleOptions, RenderableType, RenderResult
from rich.measure import Measurement
from rich.segment import Segment

_LEAST_ROOM = 2  # for one wide character


@dataclass(frozen=True)
class Hanging:
    """`mark` stands before the first line; before the others too, if it is `repeated`."""

    mark: str
    body: RenderableType
    style: str = "dim"
    repeated: bool = False

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        mark, indent = self.mark, cell_len(self.mark)
        room = options.max_width - indent
        if room < _LEAST_ROOM:
            yield from (console.render_str(mark, markup=False), self.body)
            return
        style = console.get_style(self.style or "none")
        inside = options.update(width=room, height=None, justify="default")
        for line in console.render_lines(self.body, inside, pad=False) or [[]]:
            blank = not any(segment.text for segment in line)
            yield from (Segment(mark.rstrip() if blank else mark, style), *line, Segment.line())
            mark = mark if self.repeated else " " * indent

    def __rich_measure__(self, console: Console, options: ConsoleOptions) -> Measurement:
        least, most = Measurement.get(console, options, self.body)
        return Measurement(least + cell_len(self.mark), most + cell_len(self.mark))
