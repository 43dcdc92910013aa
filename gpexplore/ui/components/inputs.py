"""The browser's own sliders, lists, boxes and switches. inputs.js draws them."""

from collections.abc import Callable
from typing import Any, ClassVar

import param

from gpexplore.ui.assets import stylesheet
from gpexplore.ui.scripted import Scripted

STYLES = [stylesheet("inputs.css")]


class Input(Scripted):
    label = param.String()
    description = param.String(doc="Behind its ⓘ.")
    disabled = param.Boolean()
    invalid = param.Boolean()
    value: Any = param.Parameter()

    script = "inputs.js"
    # Its name in the script.
    kind: ClassVar[str]

    def __init__(self, **params: Any) -> None:
        super().__init__(**{"stylesheets": STYLES, **params})

    def properties(self) -> dict[str, Any]:
        return super().properties() | {"kind": self.kind}

    def accept(self, value: Any) -> None:
        if not self.disabled:
            self._take(value)

    def _take(self, value: Any) -> None:
        if type(value) is type(self.value):
            self.value = value


class Switch(Input):
    value = param.Boolean(False)

    kind = "switch"


class TextInput(Input):
    value = param.String("")
    placeholder = param.String()

    kind = "text"


class IntInput(Input):
    value = param.Integer(0)
    start = param.Integer(None)
    end = param.Integer(None)

    kind = "integer"


class Select(Input):
    """The browser knows an option by its label alone, which still means the same after the options have changed."""

    options = param.ClassSelector(class_=(list, dict), default=[], doc="Values by label, or texts that are both.")

    kind = "select"

    @property
    def by_label(self) -> dict[str, Any]:
        return self.options if isinstance(self.options, dict) else {text: text for text in self.options}

    def properties(self) -> dict[str, Any]:
        return super().properties() | {"options": list(self.by_label), "value": self._shown()}

    def _shown(self) -> Any:
        return next((label for label, value in self.by_label.items() if value == self.value), "")

    def _take(self, value: Any) -> None:
        if isinstance(value, str) and value in self.by_label:
            self.value = self.by_label[value]


class StopSlider(Select):
    live = param.Boolean(doc="Whether it acts during a drag. Otherwise it acts when it is let go, or has rested.")

    kind = "slider"


class MultiChoice(Select):
    value = param.List([])

    kind = "several"

    def _shown(self) -> Any:
        labels = {value: label for label, value in self.by_label.items()}
        return [labels[value] for value in self.value if value in labels]

    def _take(self, value: Any) -> None:
        if isinstance(value, list) and all(isinstance(label, str) and label in self.by_label for label in value):
            self.value = [self.by_label[label] for label in dict.fromkeys(value)]


class FileButton(Input):
    """`opened` gets a file's name and content. Of one that is too large it gets one byte more than `most_bytes`."""

    suffix = param.String()
    most_bytes = param.Integer()

    kind = "file"

    def __init__(self, opened: Callable[[str, bytes], None], **params: Any) -> None:
        super().__init__(heard=self._collect, **params)
        self.opened, self._content = opened, bytearray()

    def _collect(self, message: Any) -> None:
        match message:
            case {"name": str(name), "start": int(start), "piece": bytes() | memoryview() as piece, "last": last}:
                self._content[start:] = piece
                del self._content[self.most_bytes + 1 :]
                if last:
                    content, self._content = bytes(self._content), bytearray()
                    self.opened(name, content)
