"""A position as a picture: a row for each seat, with its hand at the left and its play at the right."""

import io
import math
from collections.abc import Iterable, Sequence

from PIL import Image, ImageDraw

from ...engine.constants import HAND_SIZE, SEATS, SMALLEST_BOTTOM
from . import facts, sprites
from .facts import Scene, Shown
from .sprites import CARD_HEIGHT, CARD_WIDTH, INDEX_WIDTH

WIDTH, HEIGHT = 1024, 608  # at the default table. Both stay multiples of 16, as video encoders like
_MARGIN, _TOP, _ROW, _CARDS_LEFT = 12, 60, 74, 164
_FELT, _BAND, _OWN_BAND = "#174d37", "#1d5c42", "#26704f"
_WHITE, _PALE, _GOLD = "#ffffff", "#c9e2d5", "#ffd45e"
_ROLE_COLOURS = {"dealer": _GOLD, "friend": _GOLD, "opponent": "#8fd3ff", "unknown": _PALE}
_BACKS_STEP, _RAISED = 6, 5


class _Canvas:
    def __init__(self, scene: Scene) -> None:
        self.scene, self.view = scene, scene.view
        rules = scene.view.rules
        extra_cards = max(0, rules.hand_size + rules.bottom_size - HAND_SIZE - SMALLEST_BOTTOM)
        self.width = WIDTH + math.ceil(INDEX_WIDTH * extra_cards / 16) * 16
        height = HEIGHT - _ROW * (SEATS - rules.seats) // 16 * 16
        self.image = Image.new("RGB", (self.width, height), _FELT)
        self.draw = ImageDraw.Draw(self.image)

    def write(self, text: str, left: float, top: int, size: int, colour: str) -> None:
        for word in text.split():
            mask, advance = sprites.word(word, size)
            self.image.paste(colour, (round(left), top), mask)
            left += advance

    def lay(self, cards: Sequence[str], left: int, top: int, raised: Sequence[str] = ()) -> None:
        """Strongest first, as a player would hold them."""
        to_raise = list(raised)
        for place, name in enumerate(reversed(cards)):
            sprite, lift = sprites.card(name, self.view.suit_of(name) == "trump"), name in to_raise
            if lift:
                to_raise.remove(name)
            self.image.paste(sprite, (left + INDEX_WIDTH * place, top - _RAISED * lift), sprite)

    def lay_hidden(self, seat: int, top: int) -> None:
        """Backs for a hand that the viewer cannot see, then the cards that it is known to hold."""
        view, plays, back = self.view, dict(self.view.trick), sprites.card(None)
        if view.phase in ("play", "over"):
            size = len(view.hand) + len(plays.get(view.seat, ())) - len(plays.get(seat, ()))
        else:  # how far the dealing has come would show who is being asked to bid
            size = 0 if view.phase == "bid" else view.rules.hand_size
        backs = max(0, size - len(view.shown[seat]))
        for place in range(backs):
            self.image.paste(back, (_CARDS_LEFT + _BACKS_STEP * place, top), back)
        self.lay(view.shown[seat], _CARDS_LEFT + _BACKS_STEP * backs, top)

    def seat_row(self, seat: int, trick: Shown) -> None:
        view, hands, top = self.view, self.scene.hands, _TOP + _ROW * seat
        band = _OWN_BAND if seat == view.seat and not hands else _BAND
        self.draw.rounded_rectangle((6, top, self.width - 7, top + _ROW - 5), 6, band)
        role, result = view.roles[seat], self.scene.result
        points = (result or view).points[seat]
        self.write(f"Seat {seat}", _MARGIN, top + 5, 17, _WHITE)
        self.write(role, _MARGIN + 58, top + 5, 17, _ROLE_COLOURS[role])
        self.write(f"level {view.levels[seat]}, {points} points", _MARGIN, top + 27, 14, _PALE)
        marks = [
            ("led" if trick.plays else "leads", trick.leader),
            ("won" if trick.finished else "winning", trick.winner),
        ]
        self.write(
            ", ".join(mark for mark, at in marks if at == seat), _MARGIN, top + 46, 14, _GOLD
        )

        top += (_ROW - 4 - CARD_HEIGHT) // 2
        if hands or seat == view.seat:
            picks = view.picks if seat == view.seat else ()
            self.lay(hands[seat] if hands else view.hand, _CARDS_LEFT, top, picks)
        else:
            self.lay_hidden(seat, top)
        if play := trick.plays.get(seat):
            left = self.width - _MARGIN - _fan_width(len(play)) - 2
            if seat == trick.winner:
                self.draw.rounded_rectangle(
                    (left - 4, top - 4, self.width - _MARGIN + 1, top + CARD_HEIGHT + 3), 6, _GOLD
                )
            self.lay(play, left, top)

    def notes(self) -> None:
        scene, view, foot = self.scene, self.view, _TOP + _ROW * self.view.rules.seats
        self.write(facts.heading(view), _MARGIN, 7, 19, _WHITE)
        self.write(facts.score(scene), _MARGIN, 33, 16, _GOLD)
        lines = [f"{facts.standing_bid(view)} {facts.swaps(scene)}"]
        lines += [f"Called: {facts.call_state(call, view.phase == 'over')}" for call in view.calls]
        for number, line in enumerate([*lines, facts.failed_throw(scene)]):
            self.write(line, _MARGIN, foot + 4 + 23 * number, 15, _PALE)
        if bottom := scene.bottom or view.bottom:
            left = self.width - _MARGIN - _fan_width(len(bottom)) - 2
            self.write("Bottom", left - 58, foot + 44, 15, _PALE)
            self.lay(bottom, left, foot + 26)


def _fan_width(cards: int) -> int:
    return CARD_WIDTH + INDEX_WIDTH * (cards - 1)


def picture(scene: Scene) -> Image.Image:
    canvas, trick = _Canvas(scene), facts.trick_to_show(scene)
    for seat in range(scene.view.rules.seats):
        canvas.seat_row(seat, trick)
    canvas.notes()
    return canvas.image


def png(scene: Scene) -> bytes:
    picture(scene).save(data := io.BytesIO(), "PNG")
    return data.getvalue()


def gif(scenes: Iterable[Scene], seconds: float) -> bytes:
    """A frame for each scene. They share one palette, so that only what changes is stored."""
    frames: list[Image.Image] = []
    for image in map(picture, scenes):
        frames.append(
            image.quantize(
                palette=frames[0] if frames else _palette(image), dither=Image.Dither.NONE
            )
        )
    pauses = [1000 * seconds] * (len(frames) - 1) + [5000 * seconds]
    frames[0].save(
        data := io.BytesIO(),
        "GIF",
        save_all=True,
        append_images=frames[1:],
        duration=pauses,
        loop=0,
    )
    return data.getvalue()


def _palette(image: Image.Image) -> Image.Image:
    """The picture's colours, and those of every kind of card and word that it may lack."""
    sample = image.copy()
    kinds = [(name, trump) for name in ("HA", "SA", None) for trump in (False, True)]
    for row in range(SEATS):
        for place, sprite in enumerate(sprites.card(*kind) for kind in kinds):
            sample.paste(sprite, (_CARDS_LEFT + CARD_WIDTH * place, _TOP + _ROW * row), sprite)
    for place, colour in enumerate(_ROLE_COLOURS.values()):
        sample.paste(
            colour, (WIDTH // 2 + 60 * place, _TOP, WIDTH // 2 + 60 * (place + 1), _TOP + _ROW)
        )
    return sample.quantize(128)
