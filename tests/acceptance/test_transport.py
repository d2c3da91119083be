"""FTPS, FTP's odd answers, and limits on the wire."""

import itertools
import ssl
import subprocess
import time

import pytest

from lab.oldnet import FtpServer, GopherServer, _FtpSession, menu
from lab.site import Response, markers, page, tree
from lab.tls import Authority, client_name

FILES = {"/pub/a.txt": b"first file", "/pub/deep/b.txt": b"second file"}


def secure_session(context, implicit):
    class Session(_FtpSession):
        def setup(self):
            if implicit:
                self.request = context.wrap_socket(self.request, server_side=True)
            super().setup()

        def handle(self):
            self.reply("220 Ready")
            while line := self.rfile.readline():
                verb, _, argument = line.decode(errors="replace").rstrip("\r\n").partition(" ")
                if verb == "AUTH":
                    self.reply("234 Go ahead")
                    self.request = context.wrap_socket(self.request, server_side=True)
                    super().setup()
                elif not isinstance(self.request, ssl.SSLSocket):
                    self.server.commands.append((verb, argument))
                    return
                else:
                    self.reply("200 Fine" if verb in ("PBSZ", "PROT") else self.execute(verb, argument))

        def transfer(self, content):
            self.reply("150 Sending")
            with context.wrap_socket(self.listener.accept()[0], server_side=True) as connection:
                connection.sendall(content)
                connection.unwrap()
            return "226 Done"

    return Session


@pytest.mark.parametrize("implicit", [True, False], ids=["implicit", "AUTH TLS"])
def test_ftps_logs_in_and_transfers_under_tls(hallpass, tmp_path, implicit):
    authority = Authority(tmp_path)
    with FtpServer(FILES, account=("alice", "secret"), mlsd=True) as ftp:
        ftp.RequestHandlerClass = secure_session(authority.context(), implicit)
        start = ftp.url("/pub/").replace("ftp:", "ftps:")
        result = hallpass.crawl(start, "-u", "alice:secret", "--cacert", authority.cert)
    assert (result.code, result.missing(["first file", "second file"])) == (0, [])
    assert "PASS" not in dict(ftp.commands)


def test_an_ftp_folder_without_its_slash_redirects_and_a_missing_file_is_gone(hallpass):
    with FtpServer(FILES) as ftp:
        result = hallpass.crawl(ftp.url("/pub"), ftp.url("/missing.txt"))
    rows = result.listing()
    assert [rows[ftp.url(path)]["state"] for path in ("/pub", "/missing.txt")] == ["redirect", "gone"]
    assert result.holds("second file")


def test_an_update_leaves_unchanged_ftp_files_on_the_server(hallpass):
    with FtpServer(FILES) as ftp:
        results = [hallpass.crawl(ftp.url("/pub/")) for _ in range(2)]
    assert [result.code for result in results] == [0, 0]
    assert sorted(ftp.retrieved) == sorted(FILES)


def test_a_gopher_error_is_not_stored_as_the_item(hallpass):
    with GopherServer() as gopher:
        gopher.items = {"/": menu(gopher.entry("0", "/missing.txt"))}
        result = hallpass.crawl(gopher.url("/"))
    assert result.listing()[gopher.url("/0/missing.txt")]["state"] == "gone"


def test_kept_connections_that_turn_out_closed_cost_no_retries(hallpass, serve):
    def hang_up_on_the_second_request(request):
        if request.connection.setdefault("first", request) is not request:
            raise ConnectionError

    site = serve(tree(20), hang_up_on_the_second_request)
    result = hallpass.crawl(site.url(), "--connections", 1, "--retries", 0)
    assert (result.code, result.missing(markers(20))) == (0, [])


def test_an_endless_trickle_is_given_up(hallpass, serve):
    def trickle():
        for _ in itertools.count():
            time.sleep(0.1)
            yield b"x"

    site = serve({"/": page("home", "/odd"), "/odd": lambda request: Response(trickle())})
    result = hallpass.crawl(site.url(), "--timeout", 0.6)
    assert result.listing()[site.url("/odd")]["state"] == "failed"


def test_limit_rate_holds_for_all_connections_together_and_causes_no_timeout(hallpass, serve):
    files = {f"/{n}.bin": Response(bytes(25_000), content_type="application/octet-stream") for n in range(8)}
    site = serve({"/": page("home", *files), **files})
    result = hallpass.crawl(site.url(), "--limit-rate", "100K", "--timeout", 1, "--retries", 0)
    assert result.code == 0
    assert time.monotonic() - site.requests[0].time >= 1.7


def test_a_header_option_replaces_the_default_of_that_name(hallpass, serve):
    site = serve(tree(4))
    assert not hallpass.crawl(site.url(), "-H", "Accept: text/html", "-H", "User-Agent: mine").missing(markers(4))
    headers = site.hits("/p1.html")[0].headers
    assert (headers.get_all("Accept"), headers.get_all("User-Agent")) == (["text/html"], ["mine"])


def test_a_pkcs12_certificate_goes_to_the_start_origin_alone(hallpass, serve, tmp_path):
    authority = Authority(tmp_path)
    alice, bundle, names = authority.client("alice"), tmp_path / "alice.p12", {}
    subprocess.run(["openssl", "pkcs12", "-export", "-passout", "pass:", "-in", alice.cert, "-inkey", alice.key,
                    "-out", bundle], check=True)
    context = authority.context(client_certificates=ssl.CERT_OPTIONAL)

    def note_the_name(request):
        names[request.path] = client_name(request)

    other = serve({"/away": page("away")}, note_the_name, tls=context)
    site = serve({"/": page("home", other.url("/away"))}, note_the_name, tls=context)
    assert hallpass.crawl(site.url(), "--cacert", authority.cert, "--cert", bundle, "--host", other.origin).code == 0
    assert (names["/"], names["/away"]) == ("alice", None)


@pytest.mark.parametrize("command", ["pkey", "pkcs12"])
def test_a_locked_key_opens_with_its_passphrase_and_never_prompts(hallpass, serve, tmp_path, command):
    authority = Authority(tmp_path)
    alice, locked = authority.client("alice"), tmp_path / ("alice.p12" if command == "pkcs12" else "locked.key")
    inputs = ["-export", "-in", alice.cert, "-inkey"] if command == "pkcs12" else ["-aes256", "-in"]
    subprocess.run(["openssl", command, *inputs, alice.key, "-passout", "pass:open-sesame", "-out", locked], check=True)
    site = serve(tree(4), tls=authority.context(client_certificates=ssl.CERT_REQUIRED))
    files = ["--cert", locked] if command == "pkcs12" else ["--cert", alice.cert, "--key", locked]
    refused = hallpass.crawl(site.url(), "--cacert", authority.cert, *files)
    assert refused.code != 0 and "HALLPASS_KEY_PASSWORD" in refused.stderr and "Enter" not in refused.stderr
    result = hallpass.crawl(site.url(), "--cacert", authority.cert, *files, "-v",
                            env={"HALLPASS_KEY_PASSWORD": "open-sesame"})
    assert (result.code, result.missing(markers(4)), result.leaks("open-sesame")) == (0, [], [])


def test_an_unknown_authority_names_the_options(hallpass, serve, tmp_path):
    site = serve(tree(1), tls=Authority(tmp_path).context())
    result = hallpass.crawl(site.url())
    assert "--cacert" in result.stderr and "--insecure" in result.stderr


def test_an_ftp_server_that_answers_at_once_stalls_no_transfer(hallpass):
    files = {f"/pub/{n}/file.txt": b"%d" % n for n in range(100)}
    with FtpServer(files) as ftp:
        result = hallpass.crawl(ftp.url("/pub/"), "--retries", 0, "--timeout", 10)
    assert (result.code, sorted(ftp.retrieved)) == (0, sorted(files))
