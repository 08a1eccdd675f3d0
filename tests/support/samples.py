"""Builders of one synthetic article in every input format, and helpers that read inputs without a flow."""

import io
import os
import tempfile
import zipfile
from html import escape
from importlib.util import find_spec
from pathlib import Path

import docx
import openpyxl
from fpdf import FPDF
from PIL import Image

from rolecall.ingestion import loader
from rolecall.ingestion.context import IngestionContext

HEADLINE = "Harbour dispute turns violent"
PARAGRAPHS = [
    "About two thousand dockers from North Valdoria protested outside the Port Authority on Monday, a week "
    "after the council in Old Harbour refused to raise their pay.",
    "Police arrested eleven people near Zoë’s café after masked men attacked an office of the Valdoria "
    "Shipping Company. A guard died in hospital.",
    "The mayor met union leaders on Tuesday.",
]
TEXT = "\n\n".join([HEADLINE, *PARAGRAPHS])
CAPTION = "Officers escorted a docker from the quay."
FONT = Path(find_spec("matplotlib").origin).parent / "mpl-data/fonts/ttf/DejaVuSans.ttf"


def read_inputs(names, given=(), **options):
    """Return the documents and problems. Temporary copies are deleted with the test store's directory."""
    temporary_directory = tempfile.mkdtemp(dir=Path(os.environ["ROLECALL_STORE"]).parent)
    context = IngestionContext(Path(temporary_directory), given, **options)
    return loader.read_inputs(names, context), context.problems


def read_single_document(file, **options):
    (document,), problems = read_inputs([file], **options)
    assert problems == []
    return document


def get_reasons(problems):
    return {Path(source).name: reason for source, reason in problems}


def save_file(file, content):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(content.encode() if isinstance(content, str) else content)
    return file


def build_photo(colour="red", size=(160, 120), image_format="JPEG"):
    Image.new("RGB", size, colour).save(file := io.BytesIO(), image_format)
    return file.getvalue()


def build_zip(members):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def build_html_page(source=None, paragraphs=PARAGRAPHS, charset="utf-8"):
    figure = f'<figure><img src="{source}" alt="A quay"><figcaption>{CAPTION}</figcaption></figure>'
    first_paragraph, *other_paragraphs = (f"<p>{escape(paragraph)}</p>\n" for paragraph in paragraphs)
    return f"""<!DOCTYPE html><html><head><meta charset="{charset}"><title>{HEADLINE} | Valdoria Post</title>
        <meta property="article:published_time" content="2024-03-05T10:00:00Z"></head><body>
        <header><h1>Valdoria Post</h1><img src="logo.png">
        <nav><a href="/w">Soldiers stormed a village</a></nav></header>
        <div class="cookie-banner"><p>We use cookies to improve your visit.</p></div>
        <main><article><header><h1>{HEADLINE}</h1>{figure if source else ""}</header>
        <div class="article-body">{first_paragraph.replace(" dockers ", " <b>dockers</b>" + chr(10))}
        <div class="advert"><img src="ad.jpg"><p>Buy a boat today and pay later.</p></div>
        {"".join(other_paragraphs)}</div>
        </article></main><aside><h3>Most read</h3><a href="/1">Rebels bombed a bridge</a></aside>
        <footer><p>Copyright 2021 Valdoria Post</p></footer>
        <script>alert("Troops invaded.")</script></body></html>"""


def build_docx(photo=None):
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = "Valdoria Post"
    document.add_heading(HEADLINE, 0)
    if photo:
        document.add_picture(io.BytesIO(photo))
        document.add_paragraph(CAPTION, "Caption")
    for paragraph in PARAGRAPHS:
        document.add_paragraph(paragraph)
    document.save(file := io.BytesIO())
    return file.getvalue()


class SamplePdf(FPDF):
    """A PDF with narrow pages. If `height` is below 297 mm, each has a running header and a page number."""

    def __init__(self, height=297):
        super().__init__(format=(148, height))
        self.add_font("sans", fname=FONT)
        self.set_font("sans", size=11)
        self.set_margins(15, 20)
        self.set_auto_page_break(True, 20)
        self.add_page()

    def header(self):
        if self.h < 297:
            self.set_font_size(8)
            self.text(15, 8, "Valdoria Post, 5 March")

    def footer(self):
        if self.h < 297:
            self.set_font_size(8)
            self.text(70, self.h - 5, f"Page {self.page_no()}")

    def add_paragraph(self, text, size=11, gap=3, align="L"):
        self.set_font_size(size)
        self.multi_cell(0, size / 2, text, align=align, new_x="LMARGIN")
        self.ln(gap)
        self.set_font_size(11)


def build_pdf(photo=None, paragraphs=PARAGRAPHS, height=297, **style):
    pdf = SamplePdf(height)
    pdf.add_paragraph(HEADLINE, 18)
    if photo:
        pdf.image(io.BytesIO(photo), w=60)
        pdf.add_paragraph(CAPTION, 8)
    for paragraph in paragraphs:
        pdf.add_paragraph(paragraph, **style)
    return bytes(pdf.output())


def build_scanned_pdf(*, after_text=False):
    pdf = SamplePdf()
    if after_text:
        pdf.add_paragraph(PARAGRAPHS[0])
        pdf.add_page()
    pdf.image(io.BytesIO(build_photo("white", (300, 600))), 0, 0, 148, 297)
    return bytes(pdf.output())


def build_workbook(**sheets):
    workbook = openpyxl.Workbook()
    workbook.remove(workbook.active)
    for name, rows in sheets.items():
        sheet = workbook.create_sheet(name)
        for row in rows:
            sheet.append(row)
    workbook.save(file := io.BytesIO())
    return file.getvalue()
