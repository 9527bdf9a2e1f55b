#!/usr/bin/env python3
"""Compiles heat.fut as a library, and shows its plate live in a browser."""

import argparse
import contextlib
import ctypes
import os
import struct
import subprocess
import tempfile
import threading
import time
import zlib
from ctypes import byref, c_char_p, c_int32, c_int64, c_void_p
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

HERE = Path(__file__).parent
SIZE = 400
STEPS_PER_FRAME = 100
# From black through red and yellow to white.
PALETTE = bytes(
    min(max(3 * shade - start, 0), 255) for shade in range(256) for start in (0, 255, 510)
)


def compiled_library() -> ctypes.CDLL:
    braidc = os.environ.get("BRAIDC", "braidc")
    with tempfile.TemporaryDirectory() as folder:
        stem = f"{folder}/heat"
        subprocess.run([braidc, "build", "--library", HERE / "heat.fut", "-o", stem], check=True)
        flags = ["-O2", "-march=native", "-shared", "-fPIC"]
        subprocess.run(["cc", *flags, f"{stem}.c", "-o", f"{stem}.so", "-lm"], check=True)
        library = ctypes.CDLL(f"{stem}.so")
    library.futhark_context_config_new.restype = c_void_p
    library.futhark_context_new.restype = c_void_p
    library.futhark_context_get_error.restype = c_char_p
    return library


class Plate:
    """The temperatures stay inside the library. Only pictures come out."""

    def __init__(self) -> None:
        self.library = compiled_library()
        config = c_void_p(self.library.futhark_context_config_new())
        self.context = c_void_p(self.library.futhark_context_new(config))
        self.temperatures = c_void_p()
        self.reset()

    def call(self, function: str, *args: object) -> None:
        if self.library[f"futhark_{function}"](self.context, *args) != 0:
            raise RuntimeError(self.library.futhark_context_get_error(self.context).decode())

    def replace_with(self, entry: str, *args: object) -> None:
        following = c_void_p()
        self.call(f"entry_{entry}", byref(following), *args)
        self.call("free_f32_2d", self.temperatures)
        self.temperatures = following

    def reset(self) -> None:
        self.replace_with("start", c_int64(SIZE))
        self.steps = 0

    def advance(self) -> None:
        self.replace_with("advance", c_int32(STEPS_PER_FRAME), self.temperatures)
        self.steps += STEPS_PER_FRAME

    def shades(self) -> bytes:
        array, shades = c_void_p(), ctypes.create_string_buffer(SIZE * SIZE)
        self.call("entry_shades", byref(array), self.temperatures)
        self.call("values_u8_2d", array, shades)
        self.call("free_u8_2d", array)
        return shades.raw


def png(shades: bytes) -> bytes:
    rows = b"".join(b"\0" + shades[at : at + SIZE] for at in range(0, len(shades), SIZE))
    chunks = [
        b"IHDR" + struct.pack(">IIBBBBB", SIZE, SIZE, 8, 3, 0, 0, 0),
        b"PLTE" + PALETTE,
        b"IDAT" + zlib.compress(rows, 1),
        b"IEND",
    ]
    framed = (
        struct.pack(">I", len(it) - 4) + it + struct.pack(">I", zlib.crc32(it)) for it in chunks
    )
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    plate: Plate
    lock = threading.Lock()

    def do_GET(self) -> None:
        if self.path != "/":
            return self.send_error(HTTPStatus.NOT_FOUND)
        self.reply((HERE / "index.html").read_bytes(), {"Content-Type": "text/html"})

    def do_POST(self) -> None:
        action = {"/advance": self.plate.advance, "/reset": self.plate.reset}.get(self.path)
        if action is None:
            return self.send_error(HTTPStatus.NOT_FOUND)
        with self.lock:
            start = time.perf_counter()
            action()
            seconds = time.perf_counter() - start
            shades, steps = self.plate.shades(), self.plate.steps
        headers = {"Content-Type": "image/png", "Steps": str(steps), "Seconds": str(seconds)}
        self.reply(png(shades), headers)

    def reply(self, body: bytes, headers: dict[str, str]) -> None:
        self.send_response_only(HTTPStatus.OK)
        for name, value in {**headers, "Content-Length": str(len(body))}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port", type=int, default=8000, help="0 takes any that is free")
    port = parser.parse_args().port
    try:
        Handler.plate = Plate()
        server = ThreadingHTTPServer(("127.0.0.1", port), Handler)
    except (OSError, subprocess.CalledProcessError) as problem:
        parser.exit(1, f"cannot start: {problem}\n")
    print(f"Open http://127.0.0.1:{server.server_port}/", flush=True)
    with server, contextlib.suppress(KeyboardInterrupt):
        server.serve_forever()


if __name__ == "__main__":
    main()
