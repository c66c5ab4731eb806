"""Reading a PDF back."""

import pypdfium2


def page_texts(path):
    """Each page's text, with every kind of space as one plain space."""
    with pypdfium2.PdfDocument(path) as pdf:
        return [" ".join(page.get_textpage().get_text_range().replace("\ufffe", "-").split()) for page in pdf]


def overflowing(path, margin=45):
    """The numbers of the pages on which text lies within `margin` points of the left or right edge."""
    with pypdfium2.PdfDocument(path) as pdf:
        pages = []
        for number, page in enumerate(pdf, 1):
            text = page.get_textpage()
            boxes = [text.get_rect(at) for at in range(text.count_rects())]
            if any(
                left < margin or right > page.get_width() - margin or bottom < 10 for left, bottom, right, _ in boxes
            ):
                pages.append(number)
        return pages
