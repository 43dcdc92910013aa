"""Compressed responses. A class fetches the same scripts thirty times, so each is compressed only once."""

import gzip

from tornado.httputil import HTTPHeaders, HTTPServerRequest
from tornado.web import GZipContentEncoding

# By name and digest. Only the libraries' own static files have a digest, so this holds a few megabytes.
_compressed: dict[tuple[str, str], bytes] = {}


class CompressOnce(GZipContentEncoding):
    def __init__(self, request: HTTPServerRequest) -> None:
        super().__init__(request)
        self._request = request
        self._wanted = request.method == "GET" and "gzip" in request.headers.get("Accept-Encoding", "")
        self._key: tuple[str, str] | None = None
        self._parts: list[bytes] = []

    def transform_first_chunk(
        self, status_code: int, headers: HTTPHeaders, chunk: bytes, finishing: bool
    ) -> tuple[int, HTTPHeaders, bytes]:
        is_script = "/static/" in self._request.path and self._request.path.endswith((".js", ".css"))
        is_plain = "Content-Encoding" not in headers  # newer Panels compress these files themselves
        if not (self._wanted and is_script and is_plain and status_code == 200 and "Etag" in headers):
            return super().transform_first_chunk(status_code, headers, chunk, finishing)
        self._key = self._request.path.rpartition("/")[2], headers["Etag"]
        headers["Content-Encoding"], headers["Vary"] = "gzip", "Accept-Encoding"
        headers.pop("Content-Length", None)
        return status_code, headers, self.transform_chunk(chunk, finishing)

    def transform_chunk(self, chunk: bytes, finishing: bool) -> bytes:
        if self._key is None:
            return super().transform_chunk(chunk, finishing)
        if self._key not in _compressed:
            self._parts.append(chunk)
            if finishing:
                _compressed[self._key] = gzip.compress(b"".join(self._parts), 6)
        return _compressed[self._key] if finishing else b""
