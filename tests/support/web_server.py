"""A loopback web server whose replies a test scripts, for fetch and the search services."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace


class WebServer(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.host = f"127.0.0.1:{self.server_port}"
        self.url = f"http://{self.host}"
        self.replies = {}
        self.requests = []

    def serve(self, path, body="", status=200, **headers):
        """Queue a reply; the last one repeats. A body may be JSON, or yield its own chunks."""
        if isinstance(body, dict):
            body, headers = json.dumps(body), {"Content_Type": "application/json", **headers}
        headers = {"Content_Type": "text/html; charset=utf-8", **headers}
        self.replies.setdefault(path, []).append((status, headers, body))
        return self.url + path


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.requests.append(
            SimpleNamespace(path=self.path, headers=self.headers, json=json.loads(sent or "null"))
        )
        replies = self.server.replies.get(self.path, [(404, {}, "")])
        status, headers, body = replies.pop(0) if len(replies) > 1 else replies[0]
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        with suppress(ConnectionError):
            for chunk in body() if callable(body) else [body]:
                self.wfile.write(chunk.encode() if isinstance(chunk, str) else chunk)

    do_POST = do_GET

    def log_message(self, *_):
        pass


@contextmanager
def web_server(tls=None):
    with WebServer() as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
