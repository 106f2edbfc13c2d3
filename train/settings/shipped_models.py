"""A stored run keeps its shipped models, though a release may give their names to better ones."""

import re

from agents.models.playable import SHIPPED
from shengji_env.files import hash_of

from ..config import PLAYERS, Settings

_SHIPPED_NAME = re.compile(rf"(?:^|(?<=\+else@))({'|'.join(SHIPPED)})(?=$|\+)")


def shipped_hashes(settings: Settings) -> dict[str, str]:
    """Return the hash of each shipped model that the settings name."""
    given = (settings.get(name, []) for name in PLAYERS)
    players = (x for each in given for x in ([each] if isinstance(each, str) else each))
    return {name: hash_of(SHIPPED[name]) for x in players for name in _SHIPPED_NAME.findall(x)}


def with_same_models(settings: Settings, sha256: dict[str, str]) -> tuple[Settings, list[str]]:
    """Call the models that had these hashes by today's names. Return a note on each that changed."""
    had = {player.partition("+")[0]: digest for player, digest in sha256.items()}
    names, notes = {}, []
    for name, digest in shipped_hashes(settings).items():
        if had.get(name, digest) == digest:
            continue
        if same := [each for each, path in SHIPPED.items() if hash_of(path) == had[name]]:
            names[name] = same[0]
            notes.append(f"this run's {name} is now called {same[0]}")
        else:
            notes.append(f"this run's {name} was another model, which this release lacks")

    def renamed(player: str) -> str:
        return _SHIPPED_NAME.sub(lambda found: names.get(found[1], found[1]), player)

    return settings | {
        name: renamed(each) if isinstance(each, str) else [*map(renamed, each)]
        for name, each in settings.items()
        if name in PLAYERS
    }, notes
