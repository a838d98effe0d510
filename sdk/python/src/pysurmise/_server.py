"""Unix sockets in the scratch folder, on which the engine's `socket` oracle reaches the adapters."""

from __future__ import annotations

import json
import selectors
import socket
import threading
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path

from ._engine import Engine
from ._systems import Adapter


def socket_path(folder: Path, worker: object) -> str:
    return str(folder / f"{worker}.socket")


class _Port:
    """One adapter's socket and its connections. Each file's `data` in the selector handles it."""

    def __init__(self, path: str, adapter: Adapter, resources: ExitStack) -> None:
        self.adapter = adapter
        self.selector = resources.enter_context(selectors.DefaultSelector())
        self._resources = resources
        self._listener = resources.enter_context(socket.socket(socket.AF_UNIX))
        self._listener.bind(path)
        self._listener.listen()
        self.selector.register(self._listener, selectors.EVENT_READ, self._accept)

    def _accept(self) -> None:
        connection = self._resources.enter_context(self._listener.accept()[0])
        # The caller's `socket.setdefaulttimeout` is not meant for this.
        connection.settimeout(None)
        self.selector.register(connection, selectors.EVENT_READ, partial(self._read, connection, bytearray()))

    def _read(self, connection: socket.socket, request: bytearray) -> None:
        try:
            chunk = connection.recv(1 << 16)
        except ConnectionError:
            chunk = b""
        request += chunk
        if not chunk:
            self.selector.unregister(connection)
        elif chunk.endswith(b"\n"):
            reply = self.adapter.answer(json.loads(request.decode()))
            request.clear()
            # An engine that has hung up says why in its log.
            with suppress(ConnectionError):
                connection.sendall(json.dumps(reply).encode() + b"\n")


class Server:
    """The first adapter runs on the caller's own thread, where its signals and its debugger are.

    Each other one has a thread. Whatever an adapter raises comes out of `serve`.
    """

    def __init__(self, folder: Path, adapters: Sequence[Adapter], resources: ExitStack) -> None:
        self._ports = [_Port(socket_path(folder, at), it, resources) for at, it in enumerate(adapters)]
        self._ended, self._end = map(resources.enter_context, socket.socketpair())
        self._threads: list[threading.Thread] = []
        self._failures: list[BaseException] = []

    def serve(self, engine: Engine) -> None:
        for port in self._ports[1:]:
            self._threads.append(threading.Thread(target=self._work, args=(port, engine), daemon=True))
            self._threads[-1].start()
        engine.wait(self._ports[0].selector if self._ports else None)
        self.finish()

    def finish(self) -> None:
        """Wait for the other threads' calls to return, and clean up after the last query."""
        self._end.send(b".")
        for thread in self._threads:
            thread.join()
        try:
            for port in self._ports[:1]:
                port.adapter.finish()
        finally:
            failures, self._failures = self._failures, []
            if failures:
                raise failures[0]

    def _work(self, port: _Port, engine: Engine) -> None:
        port.selector.register(self._ended, selectors.EVENT_READ)
        try:
            while all(handles := [key.data for key, _ in port.selector.select()]):
                for handle in handles:
                    handle()
            port.adapter.finish()
        except BaseException as failure:
            self._failures.append(failure)
            engine.stop()
            with suppress(Exception):
                port.adapter.finish()
