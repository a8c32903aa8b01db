"""Small documents, laid out as their programs write them."""

from support.sources import zipped


def docx(body, styles=""):
    """WordprocessingML, after ECMA-376."""
    space = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    document = f'<w:document xmlns:w="{space}"><w:body>{body}</w:body></w:document>'
    parts = {"[Content_Types].xml": "<Types/>", "word/document.xml": document}
    return zipped(parts | {"word/styles.xml": f'<w:styles xmlns:w="{space}">{styles}</w:styles>'})


def open_document(kind, body):
    """After OASIS OpenDocument 1.3."""
    names = ("office", "text", "table")
    spaces = " ".join(f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in names)
    content = (
        f"<office:document-content {spaces}><office:body><office:{kind}>{body}</office:{kind}>"
        "</office:body></office:document-content>"
    )
    return zipped(
        {"mimetype": f"application/vnd.oasis.opendocument.{kind}", "content.xml": content}
    )


def tei(header, text):
    return (
        f'<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader>{header}</teiHeader>'
        f"<text>{text}</text></TEI>"
    )


def by(*authors):
    return f"<fileDesc><titleStmt><title>T</title>{''.join(authors)}</titleStmt></fileDesc>"


def pdf(*pages):
    """Each page is a list of lines, or None for a picture. After ISO 32000."""
    font = "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >>"
    kids = " ".join(f"{4 + 2 * number} 0 R" for number in range(len(pages)))
    objects = ["<< /Type /Catalog /Pages 2 0 R >>"]
    objects += [f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} >>", font]
    for lines in pages:
        shown = "".join(f"({line}) Tj T* " for line in lines or ())
        picture = "500 0 0 700 50 50 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI"
        content = picture if lines is None else f"BT /F 10 Tf 12 TL 60 740 Td {shown}ET"
        objects += [
            f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Contents {len(objects) + 2} 0 R"
            " /Resources << /Font << /F 3 0 R >> >> >>",
            f"<< /Length {len(content)} >>\nstream\n{content}\nendstream",
        ]
    body, places = "%PDF-1.4\n", ""
    for number, content in enumerate(objects, 1):
        places += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{content}\nendobj\n"
    size = len(objects) + 1
    table = f"xref\n0 {size}\n0000000000 65535 f \n{places}trailer\n<< /Size {size} /Root 1 0 R >>"
    return f"{body}{table}\nstartxref\n{len(body)}\n%%EOF\n".encode("cp1252")
