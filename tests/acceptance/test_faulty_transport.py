"""Where libcurl does less than a browser, or less than Debian's build of it."""

import contextlib
import socket
import subprocess
import time
from dataclasses import replace

import pytest

from lab import tls
from lab.site import page, tree
from lab.waiting import wait_until
from lab.webapp import ACCOUNT, WebApp

# What CURLOPT_PROTOCOLS_STR answers in a build without gopher, such as Fedora's libcurl-minimal.
WITHOUT_GOPHER = """
#define _GNU_SOURCE
#include <dlfcn.h>
#include <string.h>
int curl_easy_setopt(void *easy, int option, void *value)
{
    int (*real)(void *, int, ...) = dlsym(RTLD_NEXT, "curl_easy_setopt");
    return option == 10318 && value && strstr(value, "gopher") ? 1 : real(easy, option, value);
}
"""

NGINX = """
daemon off; master_process off; pid {folder}/nginx.pid; events {{}}
http {{
    access_log off;
    client_body_temp_path {folder}; proxy_temp_path {folder}; fastcgi_temp_path {folder};
    uwsgi_temp_path {folder}; scgi_temp_path {folder};
    server {{
        listen 127.0.0.1:{port} ssl http2;
        ssl_certificate {identity.cert}; ssl_certificate_key {identity.key};
        location / {{ proxy_pass {site.origin}; proxy_set_header X-Protocol $server_protocol; }}
    }}
}}
"""


@contextlib.contextmanager
def behind_http2(folder, site):
    """The URL of an nginx in front of `site`, and the file for --cacert."""
    authority = tls.Authority(folder)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    config = folder / "nginx.conf"
    config.write_text(NGINX.format(folder=folder, port=port, identity=authority.server(), site=site))

    def listens():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with subprocess.Popen(["/usr/sbin/nginx", "-e", "stderr", "-c", config]) as nginx:
        try:
            wait_until(listens)
            yield f"https://127.0.0.1:{port}/", authority.cert
        finally:
            nginx.terminate()


@pytest.mark.real  # a sanitizer's library must be the first to be loaded
def test_a_libcurl_without_gopher_still_fetches_http(hallpass, serve, tmp_path):
    library = tmp_path / "without_gopher.so"
    subprocess.run(["cc", "-shared", "-fPIC", "-o", library, hallpass.write("shim.c", WITHOUT_GOPHER)], check=True)
    result = hallpass.crawl(serve(tree(4)).url(), env={"LD_PRELOAD": str(library)})
    assert result.code == 0, result.stderr


@pytest.mark.real
def test_a_site_whose_http2_is_faulty_is_fetched_over_http_1_1(hallpass, serve, tmp_path):
    """Apache announces h2 with Upgrade, and an nginx in front of it passes that on inside HTTP/2."""
    routes = {path: replace(response, headers=[("Upgrade", "h2,h2c")]) for path, response in tree(4).items()}
    with behind_http2(tmp_path, serve(routes)) as (url, cacert):
        result = hallpass.crawl(url, "--cacert", cacert)
    assert result.code == 0, result.stderr


@pytest.mark.real
@pytest.mark.parametrize("options, protocol", [((), "HTTP/2.0"), (("--http1.1",), "HTTP/1.1")])
def test_http2_is_used_unless_it_is_turned_off(hallpass, serve, tmp_path, options, protocol):
    site = serve(tree(4))
    with behind_http2(tmp_path, site) as (url, cacert):
        assert hallpass.crawl(url, "--cacert", cacert, *options).code == 0
    assert {request.headers["X-Protocol"] for request in site.requests} == {protocol}


def test_a_login_post_that_gets_no_answer_is_not_repeated_unseen(hallpass, serve):
    class HangsUp(WebApp):
        def _submit(self, request):
            time.sleep(0.05)
            request.connection["socket"].shutdown(socket.SHUT_RDWR)
            return page("never arrives")

    app = HangsUp(serve)
    hallpass.crawl(app.url(), "-u", ACCOUNT)
    assert len(app.posts()) == 1
