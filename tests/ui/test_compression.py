import asyncio
import gzip
from concurrent.futures import ThreadPoolExecutor

from tornado.httpclient import AsyncHTTPClient
from tornado.httpserver import HTTPServer
from tornado.httputil import HTTPHeaders, HTTPServerRequest, RequestStartLine
from tornado.testing import bind_unused_port
from tornado.web import Application

from gpexplore.ui.server.compression import CompressOnce


def test_a_script_arrives_whole_and_is_compressed_once(tmp_path, monkeypatch):
    script = b"".join(b"const a%d = 1\n" % number for number in range(30_000))
    (tmp_path / "big.js").write_bytes(script)
    calls, compress = [], gzip.compress
    monkeypatch.setattr(gzip, "compress", lambda *arguments: calls.append(1) or compress(*arguments))

    async def fetch_thrice():
        socket, port = bind_unused_port()
        server = HTTPServer(Application(static_path=str(tmp_path), transforms=[CompressOnce]))
        server.add_socket(socket)
        address = f"http://127.0.0.1:{port}/static/big.js"
        try:
            return [
                (
                    await AsyncHTTPClient().fetch(address, headers={"Accept-Encoding": kind}, decompress_response=False)
                ).body
                for kind in ("gzip", "gzip", "identity")
            ]
        finally:
            server.stop()

    with ThreadPoolExecutor(1) as pool:  # a browser test may have left its loop running in this thread
        first, second, plain = pool.submit(asyncio.run, fetch_thrice()).result()
    assert gzip.decompress(first) == gzip.decompress(second) == plain == script
    assert (len(calls), len(first) < len(script) / 4) == (1, True)


def test_a_script_that_comes_compressed_is_left_as_it_is():
    line = RequestStartLine("GET", "/static/a.js", "HTTP/1.0")
    request = HTTPServerRequest(start_line=line, headers=HTTPHeaders({"Accept-Encoding": "gzip"}))
    headers = HTTPHeaders({"Etag": "1", "Content-Type": "application/javascript", "Content-Encoding": "gzip"})
    content = gzip.compress(b"const a = 1")
    assert CompressOnce(request).transform_first_chunk(200, headers, content, True)[2] == content
