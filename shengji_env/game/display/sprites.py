"""Small pictures of cards and words, each drawn once. The font is Pillow's own, and suits are shapes."""

import functools

from PIL import Image, ImageDraw, ImageFont

CARD_WIDTH, CARD_HEIGHT = 38, 58
INDEX_WIDTH = 20  # the strip at a card's left that says what it is, and is never covered

_SMOOTHING = 4  # Pillow's shapes have hard edges, so cards are drawn this much larger
_RED, _BLACK, _PAPER, _TRUMP_PAPER = "#c0202c", "#1b1b22", "#fdfdfa", "#ffe9a8"
_EDGE, _BACK = "#70757a", "#35588c"

# In a unit square: circles by centre and radius, and polygons.
_STEM = [(0.5, 0.55), (0.33, 1.0), (0.67, 1.0)]
_SUITS: dict[str, tuple[list[tuple[float, float, float]], list[list[tuple[float, float]]]]] = {
    "D": ([], [[(0.5, 0.0), (0.92, 0.5), (0.5, 1.0), (0.08, 0.5)]]),
    "H": (
        [(0.27, 0.3, 0.26), (0.73, 0.3, 0.26)],
        [[(0.05, 0.45), (0.5, 0.3), (0.95, 0.45), (0.5, 1.0)]],
    ),
    "S": (
        [(0.27, 0.6, 0.23), (0.73, 0.6, 0.23)],
        [[(0.09, 0.46), (0.5, 0.0), (0.91, 0.46), (0.5, 0.66)], _STEM],
    ),
    "C": ([(0.5, 0.22, 0.22), (0.22, 0.6, 0.22), (0.78, 0.6, 0.22), (0.5, 0.5, 0.12)], [_STEM]),
}


@functools.cache
def font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size)


def _draw_suit(
    draw: ImageDraw.ImageDraw, suit: str, left: float, top: float, size: float, colour: str
) -> None:
    circles, polygons = _SUITS[suit]
    for x, y, radius in circles:
        draw.circle((left + x * size, top + y * size), radius * size, colour)
    for polygon in polygons:
        draw.polygon([(left + x * size, top + y * size) for x, y in polygon], colour)


@functools.cache
def card(name: str | None, trump: bool = False) -> Image.Image:
    """Trumps are tinted. With no name, it is a card's back."""
    scale = _SMOOTHING
    image = Image.new("RGBA", (CARD_WIDTH * scale, CARD_HEIGHT * scale))
    draw, middle = ImageDraw.Draw(image), (INDEX_WIDTH + 1) * scale / 2
    paper = _BACK if name is None else _TRUMP_PAPER if trump else _PAPER
    edge = _PAPER if name is None else _EDGE
    draw.rounded_rectangle((0, 0, image.width - 1, image.height - 1), 4 * scale, paper, edge, scale)
    if name in ("LJ", "BJ"):
        colour = _RED if name == "BJ" else _BLACK
        for place, letter in enumerate(name):
            draw.text(
                (middle, (13 + 19 * place) * scale),
                letter,
                colour,
                font(19 * scale),
                "mm",
                stroke_width=2,
            )
    elif name:
        colour, rank = _RED if name[0] in "DH" else _BLACK, name[1].replace("T", "10")
        size = 15 if rank == "10" else 19
        draw.text((middle, 13 * scale), rank, colour, font(size * scale), "mm", stroke_width=2)
        _draw_suit(draw, name[0], middle - 7.5 * scale, 26 * scale, 15 * scale, colour)
    return image.reduce(scale)


@functools.lru_cache(4096)
def word(text: str, size: int) -> tuple[Image.Image, float]:
    """A mask, and how far to move on after it. Setting type is most of the cost of a frame."""
    face = font(size)
    mask = Image.new("L", (round(face.getlength(text)) + 2, 3 * size // 2))
    ImageDraw.Draw(mask).text((0, 0), text, 255, face)
    return mask, face.getlength(text) + 0.3 * size
