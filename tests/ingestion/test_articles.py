"""The web page, Markdown, Word and PDF readers extract an article's text, title, date and photos."""

import base64
import io
from email.message import EmailMessage

import pypdfium2
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from support import samples
from support.samples import (
    CAPTION,
    HEADLINE,
    PARAGRAPHS,
    TEXT,
    SamplePdf,
    build_photo,
    read_inputs,
    read_single_document,
    save_file,
)

from rolecall.core.photos import open_photo
from rolecall.ingestion.markup import extract_content


def build_mhtml_page():
    message = EmailMessage()
    message.set_content(
        samples.build_html_page("https://post.invalid/a.jpg"), subtype="html", cte="quoted-printable"
    )
    message.add_related(
        build_photo(), "image", "jpeg", headers=["Content-Location: https://post.invalid/a.jpg"]
    )
    return bytes(message)


BUILDERS = {
    "a.html": lambda: samples.build_html_page("a_files/the%20quay.jpg?width=800"),
    "a.htm": lambda: samples.build_html_page(
        f"data:image/jpeg;base64,{base64.b64encode(build_photo()).decode()}"
    ),
    "a.mhtml": build_mhtml_page,
    "a.md": lambda: (
        f"# {HEADLINE}\n\n![{CAPTION}](<a_files/the quay.jpg>)\n\n"
        + "\n\n".join(PARAGRAPHS).replace(" dockers ", " **dockers**\n").replace("mayor", "[mayor](/m)")
    ),
    "a.docx": lambda: samples.build_docx(build_photo()),
    "a.pdf": lambda: samples.build_pdf(build_photo()),
}


@pytest.mark.parametrize("name", BUILDERS)
def test_all_formats_yield_same_text_title_photo_and_caption(tmp_path, name):
    save_file(tmp_path / "a_files/the quay.jpg", build_photo())
    document = read_single_document(save_file(tmp_path / name, BUILDERS[name]()))
    assert (document.id, document.text, document.title) == ("a", TEXT, HEADLINE)
    assert document.date == ("2024-03-05" if "htm" in name else None)
    (image,) = document.images
    pixels = open_photo(document.resolve_file(image), 100)
    assert (image.caption, pixels.width, pixels.height) == (CAPTION, 160, 120)
    assert pixels.image.getpixel((9, 9)) == pytest.approx((255, 0, 0), abs=5)


def test_asset_directory_of_saved_page_yields_no_documents_or_problems(tmp_path):
    save_file(tmp_path / "a.html", samples.build_html_page("a_files/quay.jpg"))
    for name in ("quay.jpg", "logo.png", "frame.html", "style.css"):
        save_file(tmp_path / "a_files" / name, build_photo())
    for inputs in ([tmp_path], [tmp_path / "*"], sorted(tmp_path.iterdir())):
        (document,), problems = read_inputs(inputs)
        assert ([image.path for image in document.images], problems) == (["a_files/quay.jpg"], [])


@pytest.mark.parametrize(
    ("declared", "encoding"),
    [
        ("windows-1252", "cp1252"),
        ("ISO-8859-1", "cp1252"),
        ("", "cp1252"),
        ("latin1", "utf-8"),
        ("", "utf-16"),
    ],
)
def test_page_encoding_is_detected(tmp_path, declared, encoding):
    assert (
        read_single_document(
            save_file(tmp_path / "a.html", samples.build_html_page(charset=declared).encode(encoding))
        ).text
        == TEXT
    )


def test_single_sentence_page_excludes_navigation(tmp_path):
    file = save_file(tmp_path / "a.html", samples.build_html_page(paragraphs=["Police arrested a man."]))
    assert read_single_document(file).text == f"{HEADLINE}\n\nPolice arrested a man."


@pytest.mark.parametrize("address", ["../private.jpg", "%2e%2e/private.jpg", "{}", "file://{}", "link.jpg"])
def test_photo_outside_page_directory_is_rejected(tmp_path, address):
    private_photo = save_file(tmp_path / "private.jpg", build_photo())
    file = save_file(tmp_path / "saved/a.html", samples.build_html_page(address.format(private_photo)))
    (tmp_path / "saved/link.jpg").symlink_to(private_photo)
    (document,), (problem,) = read_inputs([file])
    assert (document.text, document.images) == (TEXT, [])
    assert "outside the page's directory" in problem.reason


def test_icon_is_skipped(tmp_path):
    save_file(tmp_path / "icon.png", build_photo(size=(16, 16)))
    assert (
        read_single_document(save_file(tmp_path / "a.html", samples.build_html_page("icon.png"))).images == []
    )


def test_front_matter_sets_title_and_date_and_is_excluded_from_text(tmp_path):
    document = read_single_document(
        save_file(tmp_path / "a.md", "---\r\ntitle: A raid\r\ndate: 2024-03-05\r\n---\r\nIt ended.")
    )
    assert (document.title, document.date, document.text) == ("A raid", "2024-03-05", "It ended.")


@given(
    st.lists(st.lists(st.sampled_from(["a", "Zoë", "😀", "1 &lt; 2", "<b>b</b>"]), min_size=1), min_size=1)
)
def test_markup_neither_joins_nor_splits_words(paragraphs):
    html = "".join("<p> " + "\r\n  ".join(words) + "</p>" for words in paragraphs)
    expected = "\n\n".join(map(" ".join, paragraphs)).replace("&lt;", "<").replace("<b>b</b>", "b")
    assert extract_content(html, {}).text == expected


@settings(max_examples=8)
@given(
    height=st.integers(70, 120),
    align=st.sampled_from("LJ"),
    gap=st.sampled_from([0, 3]),
    size=st.integers(9, 12),
)
def test_wrapped_pdf_lines_are_joined_across_pages_without_headers(
    tmp_path_factory, height, align, gap, size
):
    content = samples.build_pdf(paragraphs=PARAGRAPHS * 5, height=height, align=align, gap=gap, size=size)
    text = read_single_document(save_file(tmp_path_factory.mktemp("pdf") / "a.pdf", content)).text
    assert text.split() == " ".join([HEADLINE, *PARAGRAPHS * 5]).split()
    assert text.startswith(f"{HEADLINE}\n\n")
    assert all(block.endswith(".") for block in text.split("\n\n")[1:])


def test_browser_header_and_footer_are_excluded_from_single_page_pdf(tmp_path):
    assert read_single_document(save_file(tmp_path / "a.pdf", samples.build_pdf(height=290))).text == TEXT


def test_pdf_text_is_dehyphenated_except_in_compounds(tmp_path):
    lines = [
        "The well-known dockers of the town pro-",
        "tested on Monday, and later a rather well-",
        "known leader of the ﬁrst and largest anti-",
        "Valdoria march was arrested with a 17-year-",
        "old docker.",
    ]
    assert read_single_document(
        save_file(tmp_path / "a.pdf", samples.build_pdf(paragraphs=["\n".join(lines)]))
    ).text == (
        f"{HEADLINE}\n\nThe well-known dockers of the town protested on Monday, and later a rather "
        "well-known leader of the first and largest anti-Valdoria march was arrested with a "
        "17-year-old docker."
    )


def test_pdf_columns_are_read_in_order(tmp_path):
    pdf = SamplePdf(297)
    pdf.set_auto_page_break(True, 225)
    with pdf.text_columns(ncols=2) as columns:
        columns.write(text := " ".join(PARAGRAPHS))
    assert read_single_document(save_file(tmp_path / "a.pdf", bytes(pdf.output()))).text == text


@pytest.mark.parametrize("angle", [90, 180, 270])
def test_rotated_pdf_yields_same_text(tmp_path, angle):
    source_pdf, rotated_pdf = pypdfium2.PdfDocument(samples.build_pdf()), pypdfium2.PdfDocument.new()
    form = source_pdf.page_as_xobject(0, rotated_pdf).as_pageobject()
    form.transform(pypdfium2.PdfMatrix().rotate(angle, ccw=True).translate(900, 900))
    page = rotated_pdf.new_page(1800, 1800)
    page.insert_obj(form)
    page.set_rotation(angle)
    page.gen_content()
    rotated_pdf.save(tmp_path / "a.pdf")
    assert read_single_document(tmp_path / "a.pdf").text == TEXT


def test_pdf_photo_is_extracted_with_page_rotation(tmp_path):
    source_image = Image.new("RGB", (200, 100), "blue")
    source_image.paste("red", (0, 0, 100, 100))
    source_image.save(file := io.BytesIO(), "PNG")
    pdf = SamplePdf()
    pdf.add_paragraph(PARAGRAPHS[2])
    with pdf.rotation(-90, 70, 100):
        pdf.image(file, 70, 100, 60)
    document = read_single_document(save_file(tmp_path / "a.pdf", bytes(pdf.output())))
    extracted_image = open_photo(document.resolve_file(document.images[0]), 1000).image
    assert extracted_image.height == pytest.approx(2 * extracted_image.width, abs=2)
    assert extracted_image.getpixel((9, 9)) == pytest.approx((255, 0, 0), abs=5)


def test_scanned_pages_are_reported_and_not_extracted_as_photos(tmp_path):
    save_file(tmp_path / "all.pdf", samples.build_scanned_pdf())
    save_file(tmp_path / "part.pdf", samples.build_scanned_pdf(after_text=True))
    (document,), problems = read_inputs([tmp_path])
    assert (document.text, document.images) == (PARAGRAPHS[0], [])
    assert "no text: it is scanned" in samples.get_reasons(problems)["all.pdf"]
    assert "scanned and have no text: 2." in samples.get_reasons(problems)["part.pdf"]


def test_encrypted_pdf_is_reported(tmp_path):
    pdf = SamplePdf()
    pdf.set_encryption("owner", "reader")
    _, (problem,) = read_inputs([save_file(tmp_path / "a.pdf", bytes(pdf.output()))])
    assert "has a password" in problem.reason


def test_same_stem_in_several_formats_yields_distinct_ids(tmp_path):
    for name, content in {
        "a.html": samples.build_html_page(),
        "a.md": TEXT,
        "a.txt": TEXT,
        "a_1.jpg": build_photo(),
    }.items():
        save_file(tmp_path / name, content)
    documents, _ = read_inputs([tmp_path])
    assert {document.id: len(document.images) for document in documents} == {"a.html": 0, "a.md": 0, "a": 1}


def build_news_page(body):
    return f"<html><body><main><h1>{HEADLINE}</h1>{body}</main></body></html>"


@pytest.mark.parametrize(
    "section_template",
    [
        '<div class="article-body"><p>{}</p></div><div class="newsletter"><p>Sign up.</p></div>',
        '<article class="post"><div class="post-content"><p>{}</p></div></article>',
    ],
    ids=["cut by adverts", "live blog"],
)
@pytest.mark.parametrize("repeats", [1, 3])
def test_body_split_into_sections_is_read_completely(tmp_path, section_template, repeats):
    sections = [[f"{text} It was day {day}." for day in range(repeats)] for text in PARAGRAPHS]
    teaser = '<section><div class="teaser"><p>Rebels bombed a bridge in the north.</p></div></section>'
    page = build_news_page(
        "".join(section_template.format("</p><p>".join(texts)) for texts in sections) + teaser
    )
    text = read_single_document(save_file(tmp_path / "a.html", page)).text
    assert text.split("\n\n") == [HEADLINE, *(paragraph for texts in sections for paragraph in texts)]


@pytest.mark.parametrize(
    "layout",
    [
        '<div class="story ads">{body}<div class="ad">{advert}</div></div></article><footer>{long}</footer>',
        '<div>{body}</div><div class="sponsored">{long}</div></article>',
    ],
)
def test_body_with_advert_class_is_kept_and_adverts_are_removed(tmp_path, layout):
    body, advert = (
        "".join(f"<p>{paragraph}</p>" for paragraph in PARAGRAPHS),
        "<p>Buy our boats.</p><p>They float.</p>",
    )
    body_html = layout.format(body=body, advert=advert, long=advert * (len(TEXT) // 15))
    assert (
        read_single_document(save_file(tmp_path / "a.html", f"<article><h1>{HEADLINE}</h1>{body_html}")).text
        == TEXT
    )


def test_next_article_of_infinite_scroll_page_is_excluded(tmp_path):
    format_article = '<article><h1>{}</h1><div class="article-body"><p>{}</p></div></article>'.format
    articles_html = format_article(HEADLINE, "</p><p>".join(PARAGRAPHS)) + format_article(
        "A raid", "Rebels bombed a bridge."
    )
    assert (
        read_single_document(save_file(tmp_path / "a.html", f"<html><body><main>{articles_html}</main>")).text
        == TEXT
    )


@pytest.mark.parametrize(
    "source", ['src="b.jpg"', 'src="blank.gif" data-src="b.jpg"', 'src="data:," data-lazy-src="b.jpg"']
)
def test_standfirst_and_photo_above_body_are_extracted(tmp_path, source):
    save_file(tmp_path / "b.jpg", build_photo())
    page = build_news_page(
        f'<p class="standfirst">Eleven were held.</p><p class="byline">By Ana Ruiz</p>'
        f"<figure><img {source}><figcaption>{CAPTION}</figcaption></figure>"
        f'<div class="article-body"><p>{"</p><p>".join(PARAGRAPHS)}</p></div>'
    )
    document = read_single_document(save_file(tmp_path / "a.html", page))
    assert document.text.split("\n\n") == [HEADLINE, "Eleven were held.", *PARAGRAPHS]
    assert [(image.path, image.caption) for image in document.images] == [("b.jpg", CAPTION)]


@pytest.mark.parametrize("name", ["a.html", "a.md"])
def test_inline_markup_preserves_sentence_text(tmp_path, name):
    body = "<p>" + "</p><p>".join(PARAGRAPHS) + "</p>"
    body = body.replace("Monday", "<time>Monday</time>").replace("Zoë", "<bdi>Zoë</bdi>")
    page = build_news_page(body.replace("arrested", "ar<wbr>rested"))
    assert read_single_document(save_file(tmp_path / name, page)).text == TEXT


def test_lines_with_unrelated_numbers_are_not_running_headers(tmp_path):
    pdf, expected = SamplePdf(), []
    for page, (count, location) in enumerate([(3, "port"), (12, "bridge")]):
        if page:
            pdf.add_page()
        lines = [f"Police arrested {count} people.", f"They were held at the {location}."]
        pdf.text(15, 20, lines[0])
        pdf.text(15, 100, lines[1])
        pdf.text(15, 275, f"Bulletin 7, sheet {page + 4} of 9, stamp {page + 99:05}")
        expected += lines
    text = read_single_document(save_file(tmp_path / "a.pdf", bytes(pdf.output()))).text
    assert " ".join(text.split()) == " ".join(expected)


def test_no_space_is_inserted_after_line_final_dash(tmp_path):
    pdf = SamplePdf()
    pdf.add_paragraph("They left after a long—\nvery long—march.")
    text = read_single_document(save_file(tmp_path / "a.pdf", bytes(pdf.output()))).text
    assert text == "They left after a long—very long—march."
