"""A web server on this computer that serves a folder, as an index of packages or extensions would."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        path = self.server.folder / unquote(urlsplit(self.path).path).lstrip("/")
        path = path / "index.html" if path.is_dir() else path
        start = int(self.headers.get("Range", "bytes=0-").removeprefix("bytes=").partition("-")[0])
        self.server.requests.append((path.name, start))
        if not path.is_file():
            self.send_error(404)
            return
        content = path.read_bytes()
        self.send_response(206 if start else 200)
        self.send_header(
            "Content-Type", "text/html" if path.suffix == ".html" else "application/octet-stream"
        )
        self.send_header("Content-Length", str(len(content) - start))
        if start:
            self.send_header("Content-Range", f"bytes {start}-{len(content) - 1}/{len(content)}")
        self.end_headers()
        self.wfile.write(content[start:][: self.server.drops_after.get(path.name)])

    do_HEAD = do_GET

    def log_message(self, *_):
        pass


@contextmanager
def web_server(folder):
    """`requests` lists each file asked for and from which byte. `drops_after[name]` cuts its answers short."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.folder = folder
        server.url = f"http://127.0.0.1:{server.server_port}"
        server.requests = []
        server.drops_after = {}
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
