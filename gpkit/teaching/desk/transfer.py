"""Files to and from the user's browser, which need not be on the kernel's computer. See transfer.js."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from anywidget import AnyWidget
from traitlets import Unicode

from gpkit.tables.errors import MAX_BYTES, TableError, check_limit


class Transfer(AnyWidget):
    """An upload button. It calls `received(name, data)`, or `refused(message)`."""

    _esm = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")
    _css = Path(__file__).with_name("desk.css").read_text(encoding="utf-8")
    label = Unicode().tag(sync=True)

    def __init__(
        self, label: str, received: Callable[[str, bytes], None], refused: Callable[[str], None]
    ) -> None:
        super().__init__(label=label)
        self.received, self.refused, self.so_far = received, refused, bytearray()
        self.on_msg(self.take_piece)

    def take_piece(self, _widget: object, piece: dict[str, Any], buffers: list[memoryview]) -> None:
        try:
            check_limit(piece["name"], piece["size"], MAX_BYTES, "bytes")
        except TableError as error:
            self.refused(str(error))
            return
        if piece["start"] not in (0, len(self.so_far)):
            return  # left over from an upload that a newer one replaced
        self.so_far[piece["start"] :] = b"".join(buffers)
        if len(self.so_far) < piece["size"]:
            self.send(piece | {"kind": "more", "start": len(self.so_far)})
            return
        data, self.so_far = bytes(self.so_far), bytearray()
        self.received(piece["name"], data)

    def download(self, name: str, data: bytes) -> None:
        self.send({"kind": "download", "name": name}, [data])
