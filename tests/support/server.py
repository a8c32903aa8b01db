"""A loopback file server that can misbehave, and that also answers as a model hub."""

import hashlib
import json
import re
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from urllib.parse import unquote, urlsplit

from idiolect.files import files_under

COMMIT = "c0ffee" + "0" * 34


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def reply(self, status, body=b"", headers=None, cut=None):
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **(headers or {})}.items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body[:cut])

    def hub_listing(self, name, wants_tree):
        folder = self.server.root / "hub" / name
        if not folder.is_dir():
            return self.reply(404, headers={"X-Error-Code": "RepoNotFound"})
        files = {f.relative_to(folder).as_posix(): f for f in files_under(folder)}
        listing = {"id": name, "sha": COMMIT, "siblings": [{"rfilename": path} for path in files]}
        if wants_tree:
            listing = [
                {"type": "file", "path": path, "size": f.stat().st_size, "oid": COMMIT}
                for path, f in files.items()
            ]
        return self.reply(200, json.dumps(listing).encode())

    def do_GET(self):
        path = unquote(urlsplit(self.path).path).lstrip("/")
        self.server.requests.append((path, self.headers.get("Range")))
        fault = self.server.faults.pop(0) if self.server.faults else None
        if isinstance(fault, int):
            return self.reply(fault)
        if fault == "web page":
            return self.reply(200, b"<!DOCTYPE html><p>Down for maintenance")
        if listing := re.match(r"api/models/([^/]+/[^/]+)(/tree)?", path):
            return self.hub_listing(*listing.groups())
        file = self.server.root / re.sub(r"^(.+)/resolve/[^/]+/", r"hub/\1/", path)
        if not file.is_file():
            return self.reply(404)

        body = file.read_bytes()
        headers = {"ETag": f'"{hashlib.sha256(body).hexdigest()}"', "X-Repo-Commit": COMMIT}
        if fault == "gzip label":
            headers["Content-Encoding"] = "gzip"
        wanted = re.fullmatch(r"bytes=(\d+)-", self.headers.get("Range", ""))
        unchanged = self.headers.get("If-Range", headers["ETag"]) == headers["ETag"]
        status = 200
        if wanted and unchanged and fault != "ignore range":
            start, size = int(wanted[1]), len(body)
            if start >= size:
                return self.reply(416, headers={"Content-Range": f"bytes */{size}"})
            headers["Content-Range"] = f"bytes {start}-{size - 1}/{size}"
            status, body = 206, body[start:]
        return self.reply(status, body, headers, cut=len(body) // 2 if fault == "cut" else None)

    do_HEAD = do_GET


@contextmanager
def serve(root):
    """`faults` lists what goes wrong with the next requests; `requests` records them all."""
    root.mkdir(exist_ok=True)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.root, server.faults, server.requests = root, [], []
        server.url = f"http://127.0.0.1:{server.server_port}"
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
