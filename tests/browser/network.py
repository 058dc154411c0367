"""A classroom's network: a proxy on this machine that delays every byte, and can be cut."""

import asyncio
import time
from contextlib import contextmanager, suppress
from threading import Thread
from urllib.parse import urlsplit


class Network:
    def __init__(self, port):
        self.port, self.address, self.loop, self.writers = port, None, asyncio.new_event_loop(), set()
        self.restore()

    def restore(self, round_trip=0.3):
        self.delay, self.back_at = round_trip / 2, 0.0

    def cut(self, seconds):
        """Drop every connection, with whatever is on its way, and take no new one for this long."""
        self.back_at = time.monotonic() + seconds
        self.loop.call_soon_threadsafe(lambda: [writer.transport.abort() for writer in list(self.writers)])

    async def relay(self, reader, writer):
        if time.monotonic() < self.back_at:
            writer.transport.abort()
            return
        try:
            far_reader, far_writer = await asyncio.open_connection("127.0.0.1", self.port)
        except OSError:
            writer.transport.abort()
            return
        self.writers |= {writer, far_writer}
        await asyncio.gather(self._carry(reader, far_writer), self._carry(far_reader, writer))
        self.writers -= {writer, far_writer}

    async def _carry(self, reader, writer):
        def deliver(chunk):
            if not writer.is_closing():
                writer.write(chunk)

        with suppress(OSError):
            while chunk := await reader.read(1 << 18):
                self.loop.call_later(self.delay, deliver, chunk)
        await asyncio.sleep(2 * self.delay)
        writer.close()


@contextmanager
def slow_network(address):
    """A proxy, with an `address` of its own, for the server at `address`."""
    network = Network(urlsplit(address).port)
    thread = Thread(target=network.loop.run_forever, daemon=True)
    thread.start()

    def run(coroutine):
        return asyncio.run_coroutine_threadsafe(coroutine, network.loop).result()

    async def stop():
        listener.close()
        await asyncio.gather(*(asyncio.all_tasks() - {asyncio.current_task()}), return_exceptions=True)

    listener = run(asyncio.start_server(network.relay, "127.0.0.1", 0))
    network.address = f"http://127.0.0.1:{listener.sockets[0].getsockname()[1]}"
    try:
        yield network
    finally:
        network.cut(60)
        run(stop())
        network.loop.call_soon_threadsafe(network.loop.stop)
        thread.join()
