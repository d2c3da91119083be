"""docs/secrets.md: no password, token, session cookie or Authorization value goes into the output folder."""

import base64
import gzip
import hashlib
import html
import json
import secrets
import signal
import uuid
from dataclasses import replace
from pathlib import Path
from urllib.parse import quote, quote_plus

import pytest

from lab import offline
from lab.results import TEXT, changes, indexed
from lab.site import Response, markers, page, redirect
from lab.webapp import ACCOUNT, LOGOUT_LINK, PASSWORD, USER, WebApp, app_with, document

EVERYTHING = ("--format", "mirror,jsonl,soif,wacz")
STYLES = [";jsessionid={}", "?PHPSESSID={}", "?sid={}"]
PATHS = ["/", *(f"/p{n}.html" for n in range(1, 13))]


def app_with_session_in_links(serve, style):
    """The value of the session's cookie stands in every link. The cookie alone is enough."""
    def view(request):
        number = PATHS.index(request.path.partition(";")[0])
        suffix = style.format(request.cookies["sid"])
        links = "".join(f'<a href="{path}{suffix}">more</a>' for path in PATHS[3 * number + 1:3 * number + 4])
        return document(f"<nav>{LOGOUT_LINK}</nav><p>{markers(len(PATHS))[number]}</p>{links}")

    def gate(request):
        return app(request) or (view(request) if request.path.partition(";")[0] in PATHS else None)

    app = WebApp(serve, {})
    app.site.gate = gate
    return app


@pytest.mark.parametrize("style", STYLES)
def test_a_session_id_in_links_stays_out_of_file_names_and_lists(hallpass, serve, style):
    app = app_with_session_in_links(serve, style)
    result = hallpass.crawl(app.url(), "-u", ACCOUNT, *TEXT)
    assert result.missing(markers(len(PATHS))) == []
    session = app.session_ids[-1]
    named = [path.name for path in result.mirror_files() if session in path.name]
    assert (len(named), result.leaks(session)) == (0, [])


def test_a_new_session_id_in_links_makes_no_new_pages(hallpass, serve):
    app = app_with_session_in_links(serve, "?sid={}")
    for _ in range(3):
        result = hallpass.crawl(app.url(), "-u", ACCOUNT, *TEXT)
    assert (len(indexed(result)), changes(result)) == (len(PATHS), {})


def test_a_mirror_with_session_ids_in_links_still_browses_after_a_week(hallpass, serve):
    app = app_with_session_in_links(serve, "?sid={}")
    for _ in range(7):
        result = hallpass.crawl(app.url(), "-u", ACCOUNT)
    assert [isinstance(target, Path) for target in offline.targets(result.file(app.url()))[1:]] == [True] * 3


def test_the_anti_forgery_token_of_a_skipped_link_stays_out_of_the_report(hallpass, serve):
    token = secrets.token_hex(16)
    app = WebApp(serve, {"/": document(f'{LOGOUT_LINK}<a href="/item/7/delete?csrf_token={token}">Delete</a>')})
    assert hallpass.crawl(app.url(), "-u", ACCOUNT).leaks(token) == []


@pytest.mark.parametrize("status", [200, 404], ids=["phpinfo", "debug error page"])
def test_a_password_that_a_body_echoes_is_masked(hallpass, serve, status):
    def gate(request):
        if not request.headers["Authorization"]:
            return Response("", 401, [("WWW-Authenticate", 'Basic realm="staff"')])
        return None

    def echo(request):
        return document(f"<table><tr><td>HTTP_AUTHORIZATION<td>{request.headers['Authorization']}</table>", status)

    site = serve({"/": page("home", "/info.php"), "/info.php": echo}, gate)
    result = hallpass.crawl(site.url(), "-u", "alice:correct-horse-battery", "--format", "mirror,jsonl,wacz")
    assert result.leaks("correct-horse-battery") == []


def test_the_folder_is_private_though_the_first_try_had_no_credentials(hallpass, serve):
    """The first try stores nothing, and its message says to give -u."""
    app = WebApp(serve)
    assert hallpass.crawl(app.url(), umask=0o022).code == 3
    result = hallpass.crawl(app.url(), "-u", ACCOUNT, umask=0o022)
    assert (result.code, oct(result.output.stat().st_mode & 0o777)) == (0, "0o700")


@pytest.mark.parametrize("address", ["/tasks.atom?key={}", f"/open/rss/{USER}/{{}}/?q=all", "/iCal/me/{}/q"])
def test_the_key_of_a_private_feed_is_in_no_output(hallpass, serve, address):
    """Whoever has such an address reads the account's data without a login."""
    key = secrets.token_hex(20)
    feed = f'<main><p>Open tasks</p><a type="application/atom+xml" href="{address.format(key)}">Atom</a></main>'
    app = app_with(serve, feed)
    assert hallpass.crawl(app.url(), "-u", ACCOUNT, "--format", "mirror,jsonl,wacz").leaks(key) == []


def test_a_token_that_the_forms_carry_is_in_no_output_even_where_a_page_prints_it(hallpass, serve):
    token = secrets.token_hex(20)
    app = WebApp(serve, {
        "/": document(f'{LOGOUT_LINK}<a href="/api/help">API</a><form method="post">'
                      f'<input type="hidden" name="csrf_token" value="{token}"></form>'),
        "/api/help": document(f'{LOGOUT_LINK}<p>An example answer:</p><pre>{{"csrftoken": "{token}"}}</pre>'),
    })
    result = hallpass.crawl(app.url(), "-u", ACCOUNT, *TEXT)
    assert result.holds("An example answer")
    assert result.leaks(token) == []


def test_keep_secrets_stores_bodies_as_they_were_served(hallpass, serve):
    token = secrets.token_hex(20)
    app = app_with(serve, f'<form method="post"><input type="hidden" name="csrf_token" value="{token}"></form>')
    assert hallpass.crawl(app.url(), "-u", ACCOUNT, "--keep-secrets").holds(token)


def archived(result):
    """The records of the WARC by target, once their lengths and digests are found to be right."""
    records = {}
    for path in sorted((result.output / "warc").iterdir()):
        rest = gzip.decompress(path.read_bytes())
        while rest:
            head, _, rest = rest.partition(b"\r\n\r\n")
            fields = dict(line.split(": ", 1) for line in head.decode().split("\r\n")[1:])
            length = int(fields["Content-Length"])
            block, rest = rest[:length], rest[length + 4:]
            assert fields["WARC-Block-Digest"] == f"sha256:{hashlib.sha256(block).hexdigest()}"
            if fields["WARC-Type"] == "response":
                headers, _, body = block.partition(b"\r\n\r\n")
                assert headers.endswith(b"Content-Length: %d" % len(body))
                records[fields["WARC-Target-URI"]] = gzip.decompress(body) if b"Encoding: gzip" in headers else body
    return records


@pytest.mark.parametrize("spell", [
    str, quote, quote_plus, html.escape, lambda text: quote(quote(text)), lambda text: json.dumps(text)[1:-1],
    lambda text: html.escape(text).encode("ascii", "xmlcharrefreplace").decode(),
])
def test_a_password_is_masked_in_each_spelling_and_links_after_it_still_work(hallpass, serve, spell):
    app = app_with(serve, f'<pre>[{spell(PASSWORD)}]</pre><a href="/next.html">Next</a>')
    result = hallpass.crawl(app.url(), "-u", ACCOUNT, *EVERYTHING)
    assert result.holds('<pre>[***]</pre><a href="next.html">Next</a>')
    assert b"<pre>[***]</pre>" in archived(result)[app.url()]
    assert result.leaks(spell(PASSWORD)) == []


@pytest.mark.parametrize("before", ["", "a", "ab"])
def test_a_password_is_masked_inside_base64(hallpass, serve, before):
    encoded = base64.b64encode(f"{before}{PASSWORD}!".encode()).decode()
    result = hallpass.crawl(app_with(serve, f"<p>{encoded}</p>").url(), "-u", ACCOUNT, *EVERYTHING)
    assert result.leaks(encoded[4:-4]) == []


@pytest.mark.parametrize("status", [200, 500])
@pytest.mark.parametrize("padding", [0, (4 << 20) - 5], ids=["small", "spooled"])
def test_a_compressed_body_is_masked_in_the_archive(hallpass, serve, status, padding):
    body = gzip.compress(f"{' ' * padding}{PASSWORD} ends it".encode())
    dump = Response(body, status, [("Content-Encoding", "gzip")], content_type="application/json")
    app = WebApp(serve, {"/": document(f'{LOGOUT_LINK}<a href="/dump">Dump</a>'), "/dump": dump})
    result = hallpass.crawl(app.url(), "-u", ACCOUNT, "--retries", "0", *EVERYTHING)
    assert archived(result)[app.url("/dump")] == b" " * padding + b"*** ends it"
    assert result.leaks(PASSWORD) == []


@pytest.mark.parametrize("content_type", ["application/zip", "text/plain"])
def test_a_binary_body_is_never_altered(hallpass, serve, content_type):
    body = b"PK\x03\x04\0\0" + PASSWORD.encode()
    app = WebApp(serve, {"/": page("home", "/logout", "/a.zip"), "/a.zip": Response(body, content_type=content_type)})
    result = hallpass.crawl(app.url(), "-u", ACCOUNT, *EVERYTHING)
    assert result.file(app.url("/a.zip")).read_bytes() == archived(result)[app.url("/a.zip")] == body


@pytest.mark.parametrize("markup", [
    '<meta content="{}" name="csrf-token">',
    "<input value={} type=hidden name=_token>",
    '<body data-requesttoken="{}">',
    '<script>user.tokens.set({{"watchToken":"{}+\\\\"}})</script>',
    "<script>xhr.setRequestHeader('X-CSRF-Token', '{}')</script>",
    '<div data-state="{{&quot;sesskey&quot;:&quot;{}&quot;}}"></div>',
    '<a href="/tasks?_wpnonce={}">Tasks</a>',
])
def test_a_token_is_masked_wherever_a_page_declares_it(hallpass, serve, markup):
    token = secrets.token_urlsafe(30) + "x"
    app = WebApp(serve, {
        "/": document(f'{LOGOUT_LINK}{markup.format(token)}<a href="/help">Help</a>'),
        "/help": document(f"{LOGOUT_LINK}<p>Send <b>{token}</b> along.</p>"),
    })
    result = hallpass.crawl(app.url(), "-u", ACCOUNT, *EVERYTHING)
    assert (result.holds("along."), result.leaks(token)) == (True, [])


@pytest.mark.parametrize("address", ["/item?id=7&{}=1", "/item?id=7&csrf={}", "/item/7/csrf/{}"])
def test_a_link_with_a_masked_token_is_still_refused(hallpass, serve, address):
    token = "3f9a1c7e5b2d8f4a6c0e9b1d7f3a5c8e"
    links = "".join(f'<a href="/p{n}">Page</a>' for n in range(5))
    app = app_with(serve, f'<meta name="csrf-token" content="{token}"><a href="{address.format(token)}">7</a>{links}')
    result = hallpass.crawl(app.url(), "-u", ACCOUNT)
    assert ([request for request in app.site.requests if "/item" in request.path], result.leaks(token)) == ([], [])


@pytest.mark.parametrize("name", ["token", "csrf_token"])
def test_a_token_that_every_link_needs_is_sent_after_each_login(hallpass, serve, name):
    def view(request):
        token = hashlib.md5(request.cookies["sid"].encode()).hexdigest()
        if request.path != "/" and request.query.get(name) != token:
            return document(f"{LOGOUT_LINK}<p>Bad token</p>", 400)
        links = "".join(f'<a href="{path}?{name}={token}">more</a>' for path in PATHS[1:])
        return document(f"{LOGOUT_LINK}<p>{markers(len(PATHS))[PATHS.index(request.path)]}</p>{links}")

    app = WebApp(serve, dict.fromkeys(PATHS, view), pages_per_session=8)
    for _ in range(2):
        result = hallpass.crawl(app.url(), "-u", ACCOUNT, *TEXT)
        assert (result.code, result.missing(markers(len(PATHS))), len(indexed(result))) == (0, [], len(PATHS))
    assert [place for each in app.session_ids for place in result.leaks(hashlib.md5(each.encode()).hexdigest())] == []


def test_a_page_with_more_tokens_than_are_remembered_shows_none(hallpass, serve):
    tokens = [secrets.token_hex(16) for _ in range(9000)]
    fields = "".join(f'<input type="hidden" name="csrf" value="{token}">' for token in tokens)
    app = app_with(serve, fields)
    copy = hallpass.crawl(app.url(), "-u", ACCOUNT).file(app.url()).read_text()
    assert copy.count('value="***"') == len(tokens)


@pytest.mark.parametrize("cookie", ["last_page", "d", "author_id"])
@pytest.mark.parametrize("address", ["/d/{}", "/d?sid={}", "/d?session_id={}", "/d/{}/log.atom", "/feed/{}"])
def test_the_ids_of_content_stay_though_a_cookie_remembers_them(hallpass, serve, cookie, address):
    ids = [str(uuid.uuid4()) for _ in range(4)]
    links = "".join(f'<a href="{address.format(each)}">{each}</a>' for each in ids)

    def view(request):
        shown = next((each for each in ids if each in request.target), ids[0])
        answer = document(f'{LOGOUT_LINK}<input type="hidden" name="id" value="{shown}"><p>about {shown}</p>{links}')
        return replace(answer, headers=[("Set-Cookie", f"{cookie}={shown}; Path=/")])

    app = WebApp(serve, {})
    app.site.gate = lambda request: app(request) or view(request)
    result = hallpass.crawl(app.url(), "-u", ACCOUNT, *TEXT)
    assert indexed(result) == sorted([app.url(), *(app.url(address.format(each)) for each in ids)])
    assert result.missing([f"about {each}" for each in ids]) == []


def test_feeds_with_different_keys_stay_apart_and_are_updated(hallpass, serve):
    keys, fetched = [secrets.token_hex(20) for _ in range(2)], []

    def feed(request):
        fetched.append(request.query["key"])
        return Response(f"<feed>number {keys.index(request.query['key'])}</feed>", content_type="application/atom+xml")

    links = "".join(f'<a href="/tasks.atom?key={key}">Atom</a>' for key in keys)
    routes = {"/": page("home", "/logout", "/feeds"), "/feeds": document(LOGOUT_LINK + links), "/tasks.atom": feed}
    app = WebApp(serve, routes)
    for _ in range(2):
        result = hallpass.crawl(app.url(), "-u", ACCOUNT, *EVERYTHING)
    assert (result.code, result.missing(["number 0", "number 1"]), sorted(fetched)) == (0, [], sorted(2 * keys))
    assert result.leaks(keys[0]) + result.leaks(keys[1]) == []


def test_a_resumed_crawl_learns_a_key_again_from_the_page_that_had_it(hallpass, serve):
    key, is_down = secrets.token_hex(20), [True]

    def feed(request):
        if is_down:
            hallpass_process.send_signal(signal.SIGINT)
            hallpass_process.wait()
        return Response(f"<feed>{request.query['key'] == key}</feed>", content_type="application/atom+xml")

    feeds = document(f'{LOGOUT_LINK}<a href="/tasks.atom?key={key}">Atom</a>')
    app = WebApp(serve, {"/": page("home", "/logout", "/feeds"), "/feeds": feeds, "/tasks.atom": feed})
    hallpass_process = hallpass.start("crawl", "-o", hallpass.output, app.url(), "-u", ACCOUNT, "--delay", "0.2")
    assert hallpass.finish(hallpass_process).code != 0
    is_down.clear()
    result = hallpass.crawl(app.url(), "-u", ACCOUNT)
    assert (result.code, result.holds("<feed>True</feed>"), result.leaks(key)) == (0, True, [])


class AddressedSessions:
    """An application without cookies: only the id in an address opens a page, and ten pages use it up."""

    def __init__(self, serve, style):
        self.style, self.ids, self.seen = style, [], set()
        self.site = serve(gate=self)

    def __call__(self, request):
        path = request.path.partition(";")[0]
        if path == "/login" and request.form.get("password") == PASSWORD:
            self.ids.append(secrets.token_hex(16))
            self.seen = set()
            return redirect("/" + self.style.format(self.ids[-1]))
        if path == "/login":
            return document('<form method="post"><input name="user"><input type="password" name="password"></form>')
        if path not in PATHS:
            return Response("", 404)
        if not self.ids or self.ids[-1] not in request.target or len(self.seen) == 10:
            return redirect("/login")
        self.seen.add(path)
        number, suffix = PATHS.index(path), self.style.format(self.ids[-1])
        links = "".join(f'<a href="{each}{suffix}">more</a>' for each in PATHS[3 * number + 1:3 * number + 4])
        return document(f'<a href="/logout{suffix}">Log out</a><p>{markers(len(PATHS))[number]}</p>{links}')


@pytest.mark.parametrize("style", STYLES)
def test_a_session_that_lives_in_the_address_survives_new_logins_and_nights(hallpass, serve, style):
    app = AddressedSessions(serve, style)
    for _ in range(2):
        result = hallpass.crawl(app.site.url(), "-u", ACCOUNT, *EVERYTHING)
        assert (result.code, result.missing(markers(len(PATHS))), len(indexed(result))) == (0, [], len(PATHS))
    assert len(app.ids) >= 4
    assert changes(result) == {}
    assert [place for each in app.ids for place in result.leaks(each)] == []


def test_a_link_that_spells_a_placeholder_does_not_get_the_live_value(hallpass, serve):
    app = app_with_session_in_links(serve, "?sid={}")
    placeholder = indexed(hallpass.crawl(app.url(), "-u", ACCOUNT, *TEXT))[-1].partition("=")[2]
    app.site.gate = lambda request: app(request) or page("a comment", "/logout", f"/echo?text={placeholder}")
    hallpass.crawl(app.url(), "-u", ACCOUNT, *TEXT, "--accept-changes")
    assert {request.query["text"] for request in app.site.requests if request.path == "/echo"} == {placeholder}


@pytest.mark.parametrize("field, secret", [
    ("<input type='hidden' name='token' value='{}'>", "198414:151640"),
    ("<input value={} name=csrf type=HIDDEN>", "q7Zk2mPw91"),
    ('<input type="password" name="smtp" value="{}">', "{SSHA}bifF 0aQ&amp;z"),
    ('<input type="password" value="{}">', f"{PASSWORD}, or else parsley"),
])
def test_a_value_is_masked_where_its_field_shows_it_to_be_a_secret(hallpass, serve, field, secret):
    fields = f'{field.format(secret)}<input name="town" value="Dundee"><input type="hidden" name="id" value="row17">'
    app = WebApp(serve, {"/": document(f'{LOGOUT_LINK}{fields}<p>{PASSWORD}</p>{fields}<a href="/help">Help</a>'),
                         "/help": document(f"{LOGOUT_LINK}<p>Ask us.</p>")})
    result = hallpass.crawl(app.url(), "-u", ACCOUNT, *EVERYTHING)
    copy = result.file(app.url())
    assert (result.leaks(secret), result.leaks("else parsley"), result.leaks(PASSWORD)) == ([], [], [])
    assert copy.read_text().count(fields.replace(secret, "***")) == 2
    assert result.file(app.url("/help")) in offline.targets(copy)


def test_a_cookie_that_a_form_repeats_is_a_token_under_any_name(hallpass, serve):
    value = "419ac2415577f8e1"
    form = document(f'{LOGOUT_LINK}<form method="post"><input type="hidden" name="zbFormId" value="{value}"></form>')
    app = WebApp(serve, {"/": document(f'{LOGOUT_LINK}<a href="/board">More</a>'),
                         "/board": replace(form, headers=[("Set-Cookie", f"ZbFormId={value}; HttpOnly")])})
    result = hallpass.crawl(app.url(), "-u", ACCOUNT, *EVERYTHING)
    assert (result.holds("zbFormId"), result.leaks(value)) == (True, [])


def test_a_record_s_id_that_a_form_and_a_cookie_repeat_stays_in_the_text(hallpass, serve):
    value = str(uuid.uuid4())
    form = document(f'{LOGOUT_LINK}<form method="post"><input type="hidden" name="org_id" value="{value}"></form>'
                    '<a href="/about">More</a>')
    app = WebApp(serve, {"/": replace(form, headers=[("Set-Cookie", f"last_org={value}; HttpOnly")]),
                         "/about": document(f"{LOGOUT_LINK}<p>Number {value}</p>")})
    assert hallpass.crawl(app.url(), "-u", ACCOUNT).holds(f"Number {value}")


def test_a_field_s_secret_is_masked_in_the_archive_s_error_pages(hallpass, serve):
    refusal = replace(document(f'{LOGOUT_LINK}<input type="hidden" name="token" value="198414:151640">'), status=403)
    app = WebApp(serve, {"/": document(f'{LOGOUT_LINK}<a href="/board">Board</a>'), "/board": refusal})
    result = hallpass.crawl(app.url(), "-u", ACCOUNT, *EVERYTHING)
    assert (b'value="***"' in archived(result)[app.url("/board")], result.leaks("198414:151640")) == (True, [])


def test_the_summary_names_a_page_that_shows_a_key(hallpass, serve):
    app = WebApp(serve, {
        "/": document(f'{LOGOUT_LINK}<a href="/account">Account</a><p>commit {secrets.token_hex(20)}</p>'
                      '<input name="token"><script nonce="YTMyZDk4YzA1Zjc3MGMzNzM3NjY5ZjEy"></script>'),
        "/account": document(f"{LOGOUT_LINK}<h2>API access key</h2><pre>3f9a1c7e5b2d8f4a6c0e9b1d7f3a5c8e</pre>"),
    })
    told = hallpass.crawl(app.url(), "-u", ACCOUNT).stderr.partition("show a key")[2]
    assert [word for word in told.split() if word.startswith("http")] == [app.url("/account")]


def test_a_folder_that_the_user_has_opened_stays_open(hallpass, serve):
    app = WebApp(serve)
    hallpass.crawl(app.url(), "-u", ACCOUNT).output.chmod(0o750)
    assert hallpass.crawl(app.url(), "-u", ACCOUNT).output.stat().st_mode & 0o777 == 0o750


@pytest.mark.real
def test_a_token_in_web_storage_is_masked_in_the_page_and_its_requests(hallpass, serve, chromium):
    token, note = secrets.token_hex(20), str(uuid.uuid4())
    script = """<p id=out></p><script>fetch("/me").then(answer => answer.json()).then(async me => {
        localStorage.user = JSON.stringify({accessToken: me.a, lastNote: me.b});
        await fetch("/data?t=" + me.a);
        out.textContent = `shown ${me.a} and ${me.b}`;
    })</script>"""
    data = Response(json.dumps({"a": token, "b": note}), content_type="application/json")
    app = WebApp(serve, {"/": document(LOGOUT_LINK + script), "/me": data, "/data": data})
    result = hallpass.crawl(app.url(), "-u", ACCOUNT, "--render", *EVERYTHING, *chromium)
    assert (result.holds(f" and {note}"), result.leaks(token)) == (True, [])
    assert note.encode() in archived(result)[app.url("/me")]


def page_with(text, *links):
    return document(f"<nav>{LOGOUT_LINK}</nav><p>{text}</p>" + "".join(f'<a href="{link}">page</a>' for link in links))


@pytest.mark.parametrize("cookie", ["org_id", "userUuid"])
def test_the_id_of_a_record_is_content_though_the_login_puts_it_into_a_cookie(hallpass, serve, cookie):
    org = str(uuid.uuid4())
    app = WebApp(serve, {"/": page_with("home", f"/org/{org}/"), f"/org/{org}/": page_with(f"Organisation {org}")})
    log_in = app.log_in

    def log_in_with_cookie(*args):
        response = log_in(*args)
        return replace(response, headers=[*response.headers, ("Set-Cookie", f"{cookie}={org}; Path=/")])

    app.log_in = log_in_with_cookie
    result = hallpass.crawl(app.url(), "-u", ACCOUNT)
    assert (result.holds(f"Organisation {org}"), app.url(f"/org/{org}/") in result.listing()) == (True, True)


def test_a_password_that_is_a_word_of_the_markup_spoils_no_page(hallpass, serve):
    def gate(request):
        return None if request.headers["Authorization"] else Response("", 401, [("WWW-Authenticate", "Basic realm=a")])

    site = serve({"/": document("How to change your password")}, gate)
    assert hallpass.crawl(site.url(), "-u", "alice:password").holds("How to change your password")


@pytest.mark.parametrize("password", ["two  Kq7-battery", " outer Kq7-battery ", r"bar|and\\Kq7-battery"])
def test_a_password_is_masked_as_the_text_spells_it(hallpass, serve, password):
    def gate(request):
        return None if request.headers["Authorization"] else Response("", 401, [("WWW-Authenticate", "Basic realm=a")])

    table = f"<table><tr><th>Name<th>Value<tr><td>Shown-as-is<td><code>{password}</code></table>"
    site = serve({"/": document(f"<p>{password}</p>{table}")}, gate)
    result = hallpass.crawl(site.url(), "-u", f"alice:{password}", "--format", "chunks,search,soif")
    assert (result.code, result.leaks("Kq7-battery")) == (0, [])
    assert result.leaks("Shown-as-is")


def test_text_of_an_unknown_type_is_masked(hallpass, serve):
    def log(request):
        return Response(f"session {request.cookies['sid']} began\n", content_type="application/octet-stream")

    app = WebApp(serve, {"/": page_with("home", "/log"), "/log": log})
    result = hallpass.crawl(app.url(), "-u", ACCOUNT, *EVERYTHING)
    assert (result.holds(" began"), result.leaks(app.session_ids[-1])) == (True, [])


def test_a_token_with_escaped_slashes_is_masked_in_the_text(hallpass, serve):
    token = "Zk3/q9Xw7LmB2vTn8RcY5pHd+J4sGa1EuK6oWi0N="
    app = WebApp(serve, {"/": page_with(f'<input type=hidden name=csrf_token value="{token}">', "/a"),
                         "/a": page_with(token.replace("/", "\\/"))})
    assert hallpass.crawl(app.url(), "-u", ACCOUNT, *EVERYTHING).leaks("q9Xw7LmB2vTn8RcY5pHd") == []
