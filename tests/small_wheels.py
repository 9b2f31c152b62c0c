"""Wheels that uv installs in a moment, and a package index for them on loopback."""

import threading
import zipfile
from contextlib import contextmanager, suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

# Stands in for the backend's gigabyte: it says that it is well, and hands every other command to the real one.
STAND_IN = """import json, os, sys, filler
def main():
    if sys.argv[1] == "doctor":
        return print(json.dumps({{"version": {version!r}, "checks": []}}))
    if sys.argv[1] == "edition":
        return print({edition!r})
    os.execv({program!r}, [{program!r}, *sys.argv[1:]])
"""


def write_wheel(folder, name, source="", requires=(), inner_tag="py3-none-any"):
    info = f"{name}-1.0.dist-info"
    needs = "".join(f"Requires-Dist: {other}\n" for other in requires)
    files = {
        f"{name}.py": source,
        f"{info}/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: 1.0\n{needs}",
        f"{info}/WHEEL": f"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: {inner_tag}\n",
        f"{info}/entry_points.txt": f"[console_scripts]\n{name} = {name}:main\n",
    }
    files[f"{info}/RECORD"] = "".join(f"{path},,\n" for path in (*files, f"{info}/RECORD"))
    folder.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(folder / f"{name}-1.0-py3-none-any.whl", "w") as wheel:
        for path, text in files.items():
            wheel.writestr(path, text)
    return folder / f"{name}-1.0-py3-none-any.whl"


@contextmanager
def served(folder):
    """While `is_open` is cleared, requests hang."""
    site = SimpleNamespace(requests=[], is_open=threading.Event())
    site.is_open.set()

    class Handler(SimpleHTTPRequestHandler):
        def handle(self):
            with suppress(ConnectionError):  # of a client that was killed
                super().handle()

        def send_head(self):
            site.requests.append(self.path)
            site.is_open.wait()
            return super().send_head()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=str(folder))) as server:
        site.address = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield site
        finally:
            site.is_open.set()
            server.shutdown()
