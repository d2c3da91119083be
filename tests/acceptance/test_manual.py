"""The manual's examples run, and its options and links exist."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from lab.site import Response
from lab.webapp import PASSWORD, WebApp, private_pages

TOP = Path(__file__).resolve().parents[2]
PAGES = [TOP / "README.md", *sorted((TOP / "docs").glob("*.md"))]
NEEDS_MORE = re.compile("--browser|--render|--profile|--state|--push")  # covered by the tests with those servers


def fenced(text, language):
    return re.findall(f"^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE)


def commands(text):
    """The lines of code blocks that call hallpass."""
    lines = "".join(fenced(text, "sh")).splitlines() + re.findall("^    (.*)", text, re.MULTILINE)
    return [line for line in lines if re.match(r"hallpass [^\[]", line)]


def examples():
    found = {line: page.name for page in PAGES for line in commands(page.read_text().replace("\\\n", ""))}
    return [pytest.param(line, id=f"{page}: {line}") for line, page in found.items() if not NEEDS_MORE.search(line)]


@pytest.fixture
def shell(hallpass, serve):
    """Runs a command where every example.org is one wiki, and the files that the manual names are at hand."""
    def gate(request):
        if request.path == "/token":
            return Response('{"token_type": "bearer", "access_token": "a-token"}', content_type="application/json")
        has_key = "X-Api-Key" in request.headers or "Authorization" in request.headers
        return None if has_key or "-u " not in running[-1] else app(request)

    def run(command):
        running.append(command)
        local = re.sub(r"https://(\w+\.)?example\.org", app.site.origin, command)
        environment = {"PATH": f"{hallpass.folder}/bin:{os.environ['PATH']}", "HALLPASS_PASSWORD": PASSWORD}
        return subprocess.run(["sh", "-c", local], cwd=hallpass.folder, env=environment, text=True, timeout=40,
                              stdin=subprocess.DEVNULL, capture_output=True)

    running = []
    app = WebApp(serve, {**private_pages(), **private_pages(prefix="/docs/")})
    app.site.gate = gate
    hallpass.write("bin/pass", "#!/bin/sh\ncat wiki.secret\n").chmod(0o755)
    (hallpass.folder / "bin/hallpass").symlink_to(hallpass.program)
    shutil.copytree(TOP / "examples", hallpass.folder / "examples")
    hallpass.write("wiki.secret", PASSWORD + "\n")
    hallpass.write("request.txt", f"curl '{app.url()}' -b 'sid={app.open_session()}'")
    hallpass.write("cookies.txt", f"{app.site.host}\tFALSE\t/\tFALSE\t0\tsid\t{app.open_session()}\n")
    hallpass.write("site.rdf", f"start {app.url()}\ninclude {app.url('/*')}\n")
    return run


@pytest.mark.parametrize("command", examples())
def test_an_example_runs(shell, command):
    if folder := re.match(r"hallpass (?:status|list|routes) (\w+)", command):
        assert shell(f"hallpass -u alice https://example.org/ -o {folder[1]}").returncode == 0
    if folder := re.match(r"hallpass search (\w+)", command):
        assert shell(f"hallpass -u alice --format search https://example.org/ -o {folder[1]}").returncode == 0
    result = shell(command)
    assert result.returncode == int(result.stdout.startswith("refused")), result.stderr


def test_the_configuration_example_is_accepted(hallpass):
    [example] = fenced((TOP / "docs/configuration.md").read_text(), "yaml")
    result = hallpass.run("explain", "https://files.example.org/a", "-c", hallpass.write("crawl.yaml", example))
    assert result.code == 0 and "CORP\\alice" in result.stdout


def test_the_option_reference_is_the_option_tables(hallpass):
    assert (TOP / "docs/options.md").read_text() == hallpass.run("reference", "markdown").stdout


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_options_of_a_pages_commands_and_its_links_exist(hallpass, page):
    text, known = page.read_text().replace("\\\n", ""), set(re.findall(r"--[\w-]+", hallpass.run("--help").stdout))
    assert {option for line in commands(text) for option in re.findall(r" (--[\w-]+)", line)} <= known
    for name, anchor in re.findall(r"\]\(([\w./-]+\.(?:md|svg|pl))(?:#([\w-]+))?\)", text):
        headings = re.findall("^#+ (.*)", (page.parent / name).read_text(), re.MULTILINE)
        assert not anchor or anchor in [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in headings]


@pytest.mark.parametrize("kind, check", [
    ("bash", "bash -n"), ("zsh", "zsh -n"), ("fish", "fish --no-execute"), ("man", "man --warnings --local-file"),
])
def test_the_completions_and_the_manual_page_are_well_formed(hallpass, kind, check):
    if not shutil.which(kind):
        pytest.skip(f"needs {kind}")
    text = hallpass.run("reference", kind).stdout
    checked = subprocess.run([*check.split(), hallpass.write("reference", text)], capture_output=True, text=True)
    assert "logged" in text
    assert (checked.returncode, checked.stderr) == (0, "")
