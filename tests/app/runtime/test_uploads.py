import asyncio
from concurrent.futures import ThreadPoolExecutor

import pytest

from calib_core.app.runtime import uploads
from calib_core.app.runtime.limits import BusyError
from pages._server import upload_bytes


def upload(content):
    return uploads.read_upload(content, uploads.ReadingChoices())


def file_of(rows):
    return b"x,z\n" + b"".join(b"%d.5,%d\n" % (row, row % 7) for row in range(rows))


def test_uploads_share_one_limit_until_their_sessions_end(monkeypatch):
    size = upload(file_of(1000)).nbytes
    monkeypatch.setattr(uploads, "MAX_HELD_BYTES", 2 * size)
    monkeypatch.setattr(uploads, "SMALL_BYTES", size / 10)
    session = {"tables": [upload(file_of(1000)) for _ in range(2)]}
    session["itself"] = session
    with pytest.raises(BusyError, match="no room"):
        upload(file_of(1000))
    with pytest.raises(BusyError, match="no room"):
        uploads.dataset_of(session["tables"][0].table, {"outcome": "z", "gamma": 1})
    assert upload(file_of(20)).table.row_count == 20
    del session
    assert upload(file_of(1000)).table.row_count == 1000


def test_large_files_are_turned_away_while_others_arrive():
    async def scenario():
        done, statuses = asyncio.Event(), []

        async def app(scope, receive, send):
            await done.wait()
            await send({"status": 204})

        async def put(size):
            async def send(message):
                if "status" in message:
                    statuses.append((size, message["status"]))

            headers = [(b"content-length", b"%d" % (size * 10**6))]
            await gate(
                {"type": "http", "method": "PUT", "path": "/_stcore/upload_file/a/b", "headers": headers}, None, send
            )

        gate = upload_bytes.UploadGate(app)
        together = asyncio.gather(*map(put, (110, 109, 108, 21, 1)))
        await asyncio.sleep(0)
        done.set()
        await together
        await put(107)
        return dict(statuses)

    with ThreadPoolExecutor(1) as pool:  # The browser tests keep an event loop running in this thread.
        statuses = pool.submit(asyncio.run, scenario()).result()
    assert statuses == {110: 204, 109: 204, 108: 503, 21: 204, 1: 204, 107: 204}
