"""The applicant's logo and pictures, in the form that both the page and the PDF can hold."""

import base64
import io
from xml.etree import ElementTree


def data_url(media_type: str, content: bytes) -> str:
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"


def picture_url(name: str, content: bytes, most_pixels: tuple[int, int]) -> str:
    """Raises `ValueError` with the reason, unless the file is a PNG, JPEG or SVG."""
    from PIL import Image, ImageOps, UnidentifiedImageError

    try:
        if name.lower().endswith(".svg"):
            ElementTree.fromstring(content)
            return data_url("image/svg+xml", content)
        with Image.open(io.BytesIO(content), formats=("PNG", "JPEG")) as image:
            upright, drawn = ImageOps.exif_transpose(image), io.BytesIO()
            if upright.mode == "I;16":  # `convert` would show all above 255 as white
                upright = upright.point(lambda level: level / 256).convert("L")
            upright.thumbnail(most_pixels)
            kind, mode = ("png", "RGBA") if image.format == "PNG" else ("jpeg", "RGB")  # PDF/A takes no CMYK here
            upright.convert(mode).save(drawn, kind, quality=92)
            return data_url(f"image/{kind}", drawn.getvalue())
    except UnidentifiedImageError:
        raise ValueError("it is no PNG or JPEG") from None
    except (OSError, SyntaxError, Image.DecompressionBombError) as error:
        raise ValueError(str(error)) from None
