"""The text of PDF, office files, books, tables and mail."""

import hashlib
import os
import re
import shutil
import signal
import threading
from pathlib import Path

import pytest

from lab.documents import archive, compound, doc, docx, epub, opendocument, paragraph, pdf, ppt, pptx, xls, xlsx
from lab.runs import changes, rows
from lab.site import Response, page

TEXT = ("--format", "jsonl")
BOX = paragraph("Boxed")
WORD = docx(
    paragraph("Goals", '<w:pPr><w:pStyle w:val="Kop2"/></w:pPr>')
    + f'<w:p><w:t>Sp</w:t><mc:Choice>{BOX}</mc:Choice><mc:Fallback>{BOX}</mc:Fallback><w:del><w:t>x</w:t></w:del>'
    + '<w:t>end &lt;b&gt;</w:t><w:footnoteReference w:id="1"/></w:p><w:tbl>'
    + "".join(f"<w:tr><w:tc>{paragraph(a)}</w:tc><w:tc>{paragraph(b)}</w:tc></w:tr>" for a, b in ["ab", "cd"])
    + "</w:tbl>")
RTF = (rb"{\rtf1\ansi\ansicpg1252{\fonttbl{\f1\fcharset204 Arial;}}{\stylesheet{\s1 heading 1;}}{\info{\title Plan}}"
       rb"\s1 Caf\'e9\par\pard {\f1\'e4\'e0} \u12478?\chftn{\footnote\chftn  A note}{\*\unknown x}\par"
       rb"\intbl a\cell b\cell\row c\cell d\cell\row\pard End}")
MAIL = (b"From: a@example.org\r\nSubject: =?utf-8?q?Pl?=\r\n =?utf-8?b?YW4=?=\r\nMIME-Version: 1.0\r\n"
        b'Content-Type: multipart/alternative; boundary="b"\r\n\r\n--b\r\n\r\nPoor\r\n--b\r\n'
        b"Content-Type: text/html; charset=iso-8859-1\r\nContent-Transfer-Encoding: quoted-printable\r\n\r\n"
        b"<h1>Ca=\r\nf=E9</h1>\r\n--b--\r\n")
TABLE = "| a | b |\n|---|---|\n| c | d |"
READABLE = {
    "docx": (WORD, "Plan", f"## Goals\n\nBoxed\n\nSpend \\<b>[1]\n\n{TABLE}\n\n[1] A note"),
    "xlsx": (xlsx('<row><c t="s"><v>0</v></c><c><v>0.30000000000000004</v></c><c t="s"><v>1</v></c></row><row/>'
                  '<row><c r="C3" s="1"><v>45292</v></c></row>'),
             "Plan", "## Costs\n\n| Item | 0.3 | Due |\n|---|---|---|\n| | | 2024-01-01 |"),
    "pptx": (pptx("First", "Second"), "Plan", "## First\n\n## Second"),
    "odt": (opendocument('<h outline-level="3">Goals</h><p>Spend<note><note-citation>1</note-citation><note-body>'
                         '<p>A note</p></note-body></note><s/>less</p><table><table-row><table-cell '
                         'number-columns-repeated="2"><p>a</p></table-cell><table-cell number-columns-repeated="999"/>'
                         '</table-row><table-row><table-cell/><table-cell><p>d</p></table-cell></table-row></table>'),
            "Plan", "### Goals\n\nSpend[1] less\n\n| a | a |\n|---|---|\n| | d |\n\n[1] A note"),
    "epub": (epub("<h1>Goals</h1><aside>A&nbsp;note</aside>"), "Plan", "# Goals\n\nA note"),
    "pdf": (pdf("Spend <b> less"), "Plan", "Spend \\<b> less"),
    "spooled": (pdf("Spend less", padding=5 << 20), "Plan", "Spend less"),
    "rtf": (RTF, "Plan", f"# Café\n\nда ゾ[1]\n\n{TABLE}\n\nEnd\n\n[1] A note"),
    "revised": (rb"{\rtf1 A {\deleted x}b \deleted y\deleted0 c \deleted z\plain d}", "A b c d", "A b c d"),
    "padded": (b"From: a\nSubject: Plan\nMIME-Version: 1.0\nContent-Transfer-Encoding: base64\n\nQQ==\nQmM=\nZA==",
               "Plan", "- Subject: Plan\n- From: a\n\nABcd"),
    "doc": (doc("Café \x13 LINK \x14shown\x15\r", "Boxed\r"), "Café shown", "Café shown\n\nBoxed"),
    "xls": (xls("Costs", "Item", "Due"), "Costs", "## Costs\n\n| Item | Due |\n|---|---|"),
    "ppt": (ppt("Goals", "Boxed"), "Goals", "## Goals\n\nBoxed"),
    "quoted": (b'From: a\nSubject: Plan\nMIME-Version: 1.0\n'
               b'Content-Type: multipart/mixed; odd; boundary="\\b;"\n\n--b;\n'
               b'Content-Disposition: attachment; filename="The \\"big\\" plan; final"\n\nText\n--b;--\n',
               "Plan", '- Subject: Plan\n- From: a\n- Attachment: The "big" plan; final\n\nText'),
    "eml": (MAIL, "Plan", "- Subject: Plan\n- From: a@example.org\n\n# Café"),
}
LOCK = "/Encrypt<</Filter/Standard/V 1/R 2/P -4/O(%s)/U(%s)>>/ID[(a)(a)]" % ("o" * 32, "u" * 32)
UNREADABLE = {
    "cut": (WORD[:200], "damaged"),
    "faulty": (docx("<w:p>"), "damaged"),
    "nested": (docx("<a>" * 300_000 + "</a>" * 300_000), "damaged"),
    "bomb": (docx(paragraph("a" * (20 << 20))), "zip bomb"),
    "pdf": (b"%PDF-1.4 and no more", "damaged"),
    "scan": (pdf(""), "scan"),
    "locked-pdf": (pdf("Secret", trailer=LOCK), "encrypted"),
    "locked-docx": (compound({"EncryptedPackage": b"x"}), "encrypted"),
    "locked-doc": (doc("Secret\r", "", flags=0x100), "encrypted"),
    "locked-odt": (opendocument("<p>Secret</p>", "<encryption-data/>"), "encrypted"),
}


def library(serve, files, content_type="application/octet-stream"):
    """Serves `files`, which may change, with validators."""
    def answer(request):
        body = files[request.path[1:]]
        tag = f'"{hashlib.sha256(body).hexdigest()}"'
        if request.headers["If-None-Match"] == tag:
            return Response(status=304)
        return Response(body, headers=[("ETag", tag)], content_type=content_type)

    return serve({"/": page("Library", *files), **{f"/{name}": answer for name in files}})


def tidy(markdown):
    return re.sub(r"[ \xa0]+", " ", re.sub(r" ?-{3,} ?", "---", markdown)).strip()


def fake_tool(hallpass, script):
    """The environment in which `script` is pdftotext."""
    tool = hallpass.write("tools/pdftotext", f"#!/bin/sh\n{script}\n")
    tool.chmod(0o755)
    return {"PATH": str(tool.parent)}


@pytest.mark.parametrize("content_type", ["application/octet-stream", "text/html", "text/plain", "application/pdf"])
def test_each_format_becomes_markdown_whatever_its_type(hallpass, serve, content_type):
    site = library(serve, {name: file for name, (file, _, _) in READABLE.items()}, content_type)
    result = hallpass.crawl(site.url(), *TEXT)
    found = rows(result)
    for name, (_, title, markdown) in READABLE.items():
        row = found[site.url(f"/{name}")]
        assert (row["title"], tidy(row["markdown"])) == (title, markdown)
    assert result.code == 0


@pytest.mark.parametrize("file", [b'a,b\r\n"c",d\r\n', b"\xef\xbb\xbfa;b\nc;d", "a\tb\nc\td\n".encode("utf-16"),
                                  b"sep=;\r\na;b\r\nc;d\r\n"])
def test_csv_becomes_a_table(hallpass, serve, file):
    site = library(serve, {"export": file}, "text/csv")
    assert tidy(rows(hallpass.crawl(site.url(), *TEXT))[site.url("/export")]["markdown"]) == TABLE


def lines_at(x, y, *lines, size=10):
    return [(x, y - 12 * number, size, line) for number, line in enumerate(lines)]


def table_at(y, *cells, step=100):
    return [(72 + step * column, y - 14 * number, 10, cell) for number, row in enumerate(cells)
            for column, cell in enumerate(row) if cell]


LEFT = ["Staff who travel for the company are", "refunded within thirty days of the trip,", "if they hand in receipts."]
RIGHT = ["Trains are preferred where a journey", "takes under four hours, and flights are", "approved by a manager."]
LAYOUTS = {
    "headings": ([(72, 740, 22, "Travel"), *lines_at(72, 710, *LEFT), (72, 650, 15, "Rules"),
                  (72, 625, 10, "2.1 Trains"), *lines_at(72, 600, *RIGHT)],
                 f"# Travel\n\n{' '.join(LEFT)}\n\n## Rules\n\n### 2.1 Trains\n\n{' '.join(RIGHT)}"),
    "table": (table_at(700, ("City", "Hotel", "Note"), ("New York", "260", "Tips are paid back"),
                       ("", "", "in full"), ("Oslo", "", "None")),
              "| City | Hotel | Note |\n| --- | --- | --- |\n| New York | 260 | Tips are paid back in full |\n"
              "| Oslo | | None |"),
    "close cells": (table_at(700, ("10", "20"), ("30", "40"), ("50", "60"), step=18),
                    "| 10 | 20 |\n| --- | --- |\n| 30 | 40 |\n| 50 | 60 |"),
    "columns": (lines_at(72, 700, *LEFT) + lines_at(320, 700, *RIGHT), f"{' '.join(LEFT)}\n\n{' '.join(RIGHT)}"),
    "list": (table_at(700, (r"\225", "Book early"), (r"\225", "Keep receipts"), (r"\225", "Report"), step=30),
             "- Book early\n- Keep receipts\n- Report"),
    "ticks": (table_at(700, ("Plan", "A", "B"), ("Mail", r"\225", r"\225"), ("Web", r"\225", r"\225"), step=30),
              "| Plan | A | B |\n| --- | --- | --- |\n| Mail | • | • |\n| Web | • | • |"),
    "hyphen": (lines_at(72, 700, "All costs are reim-", "bursed in full."), "All costs are reimbursed in full."),
}


def test_a_pdf_gets_its_structure_from_its_layout(hallpass, serve):
    site = library(serve, {name.replace(" ", "-"): pdf(lines) for name, (lines, _) in LAYOUTS.items()})
    found = rows(hallpass.crawl(site.url(), *TEXT))
    assert {name: tidy(found[site.url("/" + name.replace(" ", "-"))]["markdown"]) for name in LAYOUTS} == {
        name: tidy(markdown) for name, (_, markdown) in LAYOUTS.items()}


@pytest.mark.parametrize("stated, title", [("untitled", "Travel"), ("(anonymous)", "Travel"), ("Plan", "Plan")])
def test_a_pdfs_heading_replaces_a_title_that_a_program_filled_in(hallpass, serve, stated, title):
    site = library(serve, {"a": pdf(LAYOUTS["headings"][0], title=stated)})
    assert rows(hallpass.crawl(site.url(), *TEXT))[site.url("/a")]["title"] == title


def test_a_pdfs_paragraphs_are_read_from_the_top(hallpass, serve):
    blocks = "".join(f'<word xMin="0" yMin="{y}" xMax="50" yMax="{y + 10}">{word}</word>\n</line>\n</block>\n'
                     for y, word in [(0, "First"), (60, "Third"), (30, "Second")])
    site = library(serve, {"a": pdf("")})
    result = hallpass.crawl(site.url(), *TEXT, env=fake_tool(hallpass, f"echo '<doc>\n{blocks}'"))
    assert rows(result)[site.url("/a")]["markdown"].split() == ["First", "Second", "Third"]


def test_a_pdf_from_right_to_left_is_in_reading_order(hallpass, serve):
    words = "".join(f'<word xMin="{30 * n}" yMin="0" xMax="{30 * n + 28}" yMax="10">{word}</word>\n'
                    for n, word in enumerate(["םלוע", "2024", "םולש"]))
    site = library(serve, {"a": pdf("")})
    result = hallpass.crawl(site.url(), *TEXT, env=fake_tool(hallpass, f"echo '<doc>\n{words}</line>'"))
    assert rows(result)[site.url("/a")]["markdown"].split() == ["שלום", "2024", "עולם"]


def test_other_files_are_left_alone(hallpass, serve):
    site = library(serve, {"source": archive({"a.c": "int a;"}), "noise": bytes(range(256)), "a.js": b"a,b\nc,d\n"})
    result = hallpass.crawl(site.url(), *TEXT)
    assert set(rows(result)) == {site.url()}
    assert not any(row.get("reason") for row in result.listing().values())


def test_an_unreadable_document_is_listed_with_the_reason(hallpass, serve):
    site = library(serve, {name: file for name, (file, _) in UNREADABLE.items()})
    result = hallpass.crawl(site.url(), "--format", "mirror,jsonl")
    found, listing = rows(result), result.listing()
    for name, (file, reason) in UNREADABLE.items():
        url = site.url(f"/{name}")
        assert reason in listing[url]["reason"], name
        assert (result.output / listing[url]["path"]).read_bytes() == file
        assert not {"title", "markdown"} & set(found[url])
    assert result.code == 0


def test_a_long_document_is_whole(hallpass, serve):
    site = library(serve, {"long": docx("".join(paragraph(f"This is paragraph {n}.") for n in range(60_000)))})
    assert rows(hallpass.crawl(site.url(), *TEXT))[site.url("/long")]["markdown"].count("paragraph") == 60_000


def test_a_document_changes_by_its_text(hallpass, serve):
    files = {"plan": pdf("Old")}
    site = library(serve, files)
    hallpass.crawl(site.url(), *TEXT)
    files["plan"] = pdf("Old", padding=9)
    assert changes(hallpass.crawl(site.url(), *TEXT)) == {}
    files["plan"] = pdf("New")
    assert changes(hallpass.crawl(site.url(), *TEXT)) == {site.url("/plan"): "changed"}


def test_a_password_in_a_document_is_masked(hallpass, serve):
    site = library(serve, {"plan": docx(paragraph("Use correct-horse-7 here"))})
    result = hallpass.crawl(site.url(), *TEXT, "-u", "alice", env={"HALLPASS_PASSWORD": "correct-horse-7"})
    assert "here" in rows(result)[site.url("/plan")]["markdown"]
    assert result.leaks("correct-horse-7") == []


def test_a_missing_tool_is_named_once_and_made_up_for(hallpass, serve):
    site = library(serve, {"a": pdf("First"), "b": pdf("Second")})
    without = {"PATH": str(hallpass.folder)}
    assert "poppler" not in hallpass.crawl(site.url(), env=without).stderr  # a mirror needs no text
    result = hallpass.crawl(site.url(), *TEXT, env=without)
    assert (result.code, result.stderr.count("poppler-utils")) == (0, 1)
    assert "poppler-utils" in result.listing()[site.url("/a")]["reason"]
    hallpass.crawl(site.url(), *TEXT, env=without)
    assert site.hits("/a")[-1].headers["If-None-Match"]
    result = hallpass.crawl(site.url(), *TEXT)
    assert rows(result)[site.url("/a")]["markdown"] == "First"
    assert changes(result) == {site.url("/a"): "changed", site.url("/b"): "changed"}
    assert not result.listing()[site.url("/a")].get("reason")


def test_a_tool_inherits_nothing_and_is_limited(hallpass, serve):
    site = library(serve, {"a": pdf("")})
    tool = fake_tool(hallpass, 'echo "key=$KEY memory=$(ulimit -v)" $(ls /proc/self/fd)')
    result = hallpass.crawl(site.url(), *TEXT, env={**tool, "KEY": "value"})
    assert rows(result)[site.url("/a")]["markdown"] == "key= memory=1048576 0 1 2 3"  # 3 is the folder that ls reads


def test_endless_output_is_cut(hallpass, serve):
    site = library(serve, {"a": pdf("")})
    result = hallpass.crawl(site.url(), *TEXT, env=fake_tool(hallpass, f"exec yes {'word' * 100}"))
    assert "too much text" in result.listing()[site.url("/a")]["reason"]


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_a_tool_ends_with_hallpass(hallpass, serve, ending):
    site = library(serve, {"a": pdf("First")})
    pipe = Path(hallpass.folder, "pipe")
    os.mkfifo(pipe)
    tool = fake_tool(hallpass, f"exec {shutil.which('sleep')} 600 3>{pipe}")
    process = hallpass.start("crawl", "-o", hallpass.output, site.url(), *TEXT, env=tool)
    with pipe.open() as held_by_tool:
        process.send_signal(ending)
        reader = threading.Thread(target=held_by_tool.read, daemon=True)
        reader.start()
        reader.join(20)
        assert not reader.is_alive()
    hallpass.finish(process)
    assert rows(hallpass.crawl(site.url(), *TEXT))[site.url("/a")]["markdown"] == "First"
