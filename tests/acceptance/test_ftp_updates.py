"""An FTP update notices every change that the server shows, and takes only missing files for gone."""

import pytest

from lab import oldnet


@pytest.mark.parametrize("stamp", ["20230101000000", "20240305094100"], ids=["older date", "same date"])
def test_a_file_of_another_size_is_fetched_again_though_it_is_not_newer(hallpass, monkeypatch, stamp):
    files = {"/pub/prices.txt": b"the faulty list"}
    with oldnet.FtpServer(files) as server:
        monkeypatch.setattr(oldnet._FtpSession, "do_MDTM", lambda session, name: "213 20240305094100")
        hallpass.crawl(server.url("/pub/"))
        files["/pub/prices.txt"] = b"the list that was restored from a backup"
        monkeypatch.setattr(oldnet._FtpSession, "do_MDTM", lambda session, name: f"213 {stamp}")
        result = hallpass.crawl(server.url("/pub/"))
    assert result.file(server.url("/pub/prices.txt")).read_bytes() == files["/pub/prices.txt"]


@pytest.mark.parametrize("reply", ["550 Permission denied", "550 Failed to open file."])
def test_a_file_that_is_still_listed_but_cannot_be_read_is_not_pruned(hallpass, monkeypatch, reply):
    with oldnet.FtpServer({"/pub/prices.txt": b"the only copy"}) as server:
        hallpass.crawl(server.url("/pub/"))
        monkeypatch.setattr(oldnet._FtpSession, "do_MDTM", lambda session, name: "213 20250101000000")
        monkeypatch.setattr(oldnet._FtpSession, "do_RETR", lambda session, name: reply)
        result = hallpass.crawl(server.url("/pub/"), "--prune")
    assert (result.code, result.missing(["the only copy"])) == (1, [])
