"""Small documents of each format, made from their specifications."""

import io
import struct
import zipfile

OFFICE = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
END, FREE = 0xFFFFFFFE, 0xFFFFFFFF


def archive(parts, method=zipfile.ZIP_DEFLATED):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as file:
        for name, content in parts.items():
            file.writestr(zipfile.ZipInfo(name), content, method)
    return packed.getvalue()


def relationships(*targets):
    """The ids are r0, r1 and so on."""
    return "<Relationships>%s</Relationships>" % "".join(
        f'<Relationship Id="r{n}" Type="{OFFICE}/{kind}" Target="{path}"/>' for n, (kind, path) in enumerate(targets))


def office(main, parts, title):
    return archive({
        "_rels/.rels": relationships(("officeDocument", main), ("core-properties", "/core.xml")),
        "core.xml": f"<cp:coreProperties><dc:title>{title}</dc:title></cp:coreProperties>", **parts})


def paragraph(text, inner=""):
    return f"<w:p>{inner}<w:r><w:t>{text}</w:t></w:r></w:p>"


def docx(body, title="Plan"):
    return office("word/main.xml", {
        "word/main.xml": f"<w:document><w:body>{body}</w:body></w:document>",
        "word/_rels/main.xml.rels": relationships(("styles", "styles.xml"), ("footnotes", "../notes.xml")),
        "word/styles.xml": '<w:styles><w:style w:styleId="Kop2"><w:name w:val="heading 2"/></w:style></w:styles>',
        "notes.xml": '<w:footnote w:id="1">%s</w:footnote>' % paragraph(" A note", "<w:footnoteRef/>"),
    }, title)


def xlsx(rows):
    return office("xl/book.xml", {
        "xl/book.xml": '<workbook><sheet name="Costs" r:id="r0"/></workbook>',
        "xl/_rels/book.xml.rels": relationships(
            ("worksheet", "sheet.xml"), ("sharedStrings", "strings.xml"), ("styles", "styles.xml")),
        "xl/strings.xml": "<sst><si><r><t>It</t></r><r><t>em</t></r></si><si><t>Due</t></si></sst>",
        "xl/styles.xml": '<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/></cellXfs></styleSheet>',
        "xl/sheet.xml": f"<worksheet>{rows}</worksheet>",
    }, "Plan")


def pptx(*titles):
    """The slides' parts are related in the reverse of their order."""
    numbers = range(len(titles))
    slides = {f"ppt/{n}.xml": f'<p:sp><p:ph type="title"/>{paragraph(titles[-1 - n])}</p:sp>' for n in numbers}
    return office("ppt/show.xml", {
        "ppt/show.xml": "<p:list>%s</p:list>" % "".join(f'<p:sldId id="9" r:id="r{n}"/>' for n in reversed(numbers)),
        "ppt/_rels/show.xml.rels": relationships(*[("slide", f"{n}.xml") for n in numbers]), **slides}, "Plan")


def opendocument(body, manifest=""):
    return archive({
        "mimetype": "application/vnd.oasis.opendocument.text", "content.xml": f"<office:body>{body}</office:body>",
        "meta.xml": "<dc:title>Plan</dc:title>", "META-INF/manifest.xml": f"<manifest>{manifest}</manifest>"})


def epub(chapter):
    return archive({
        "mimetype": "application/epub+zip", "META-INF/container.xml": '<rootfile full-path="book/all.opf"/>',
        "book/all.opf": '<package><dc:title>Plan</dc:title><itemref idref="a"/>'
                        '<item id="a" href="part%201.xhtml" media-type="application/xhtml+xml"/></package>',
        "book/part 1.xhtml": f"<html><head><title>One</title></head><body>{chapter}</body></html>"})


def pdf(text, padding=0, trailer="", title="Plan"):
    """`text` is one line, or many as (x, y, size, text)."""
    lines = [(72, 700, 12, text)] if isinstance(text, str) else text
    content = " ".join(f"BT /F {size} Tf {x} {y} Td ({line}) Tj ET" for x, y, size, line in lines)
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>", "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        "<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents 4 0 R/Resources<</Font<</F 5 0 R>>>>>>",
        f"<</Length {len(content)}>>stream\n{content}\nendstream",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>",
        f"<</Title({title})>>"]
    file, table = "%PDF-1.4\n%" + "x" * padding + "\n", "xref\n0 7\n0000000000 65535 f \n"
    for number, text in enumerate(objects, 1):
        table += f"{len(file):010} 00000 n \n"
        file += f"{number} 0 obj\n{text}\nendobj\n"
    return f"{file}{table}trailer<</Size 7/Root 1 0 R/Info 6 0 R{trailer}>>\nstartxref\n{len(file)}\n%%EOF\n".encode()


def compound(streams):
    """Up to three streams, of eight sectors each."""
    def entry(name, kind, right, child, start, size):
        name = f"{name}\0".encode("utf-16-le")
        return struct.pack("<64sHBBIII36xIQ", name, len(name), kind, 1, FREE, right, child, start, size)

    table, directory = [0xFFFFFFFD, END], entry("Root Entry", 5, FREE, 1, END, 0)
    for number, name in enumerate(streams, 1):
        directory += entry(name, 2, number + 1 if number < len(streams) else FREE, FREE, len(table), 4096)
        table += [*range(len(table) + 1, len(table) + 8), END]
    header = struct.pack("<8s16x5H6x10I", bytes.fromhex("D0CF11E0A1B11AE1"), 62, 3, 0xFFFE, 9, 6,
                         0, 1, 1, 0, 4096, END, 0, END, 0, 0)
    return b"".join([header.ljust(512, b"\xff"), struct.pack(f"<{len(table)}I", *table).ljust(512, b"\xff"),
                     directory.ljust(512, b"\0"), *(stream.ljust(4096, b"\0") for stream in streams.values())])


def doc(body, text_box, flags=0):
    words = bytearray(1024)
    struct.pack_into("<HH6xH", words, 0, 0xA5EC, 0xC1, flags)
    struct.pack_into("<I20xI", words, 0x4C, len(body), len(text_box))
    pieces = struct.pack("<BIIIHIH", 2, 16, 0, len(body + text_box), 0, len(words), 0)
    return compound({"WordDocument": bytes(words) + (body + text_box).encode("utf-16-le"), "0Table": pieces})


def xls(sheet, *cells):
    def record(kind, content=b""):
        return struct.pack("<HH", kind, len(content)) + content

    def book(offset):
        return (record(0x809, struct.pack("<HH12x", 0x600, 5)) + record(0x42, struct.pack("<H", 1200))
                + record(0x85, struct.pack("<IHBB", offset, 0, len(sheet), 0) + sheet.encode()) + record(0x0A))

    labels = b"".join(record(0x204, struct.pack("<HHHHB", 0, n, 0, len(text), 0) + text.encode())
                      for n, text in enumerate(cells))
    return compound({"Workbook": book(len(book(0))) + record(0x809, struct.pack("<HH12x", 0x600, 16)) + labels
                     + record(0x0A)})


def ppt(title, text_box):
    def record(kind, content, options=0):
        return struct.pack("<HHI", options, kind, len(content)) + content

    def text(kind, words):
        return record(0xF9F, struct.pack("<I", kind)) + record(0xFA0, words.encode("utf-16-le"))

    show = record(0x3E8, record(0xFF0, record(0x3F3, struct.pack("<I16x", 2)) + text(0, title), 15), 15)
    objects = show + record(0x3EE, text(4, "Deleted"), 15)
    directory = record(0x1772, struct.pack("<3I", 2 << 20 | 1, 0, len(objects)))
    objects += record(0x3EE, text(4, text_box), 15)
    edit = record(0xFF5, struct.pack("<8x3I8x", 0, len(objects), 1))
    return compound({"PowerPoint Document": objects + directory + edit,
                     "Current User": record(0xFF6, struct.pack("<3I", 20, 0xE391C05F, len(objects + directory)))})
