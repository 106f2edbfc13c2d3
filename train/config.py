"""The settings of a run: defaults here, then a TOML file, then flags."""

import difflib
import tomllib
from pathlib import Path
from typing import Any

import pydantic
import tomli_w
from pydantic import Field

from shengji_env import Rules
from shengji_env.files import first_problem, read_text

CONFIG_VERSION = 1
LARGEST_CONFIG = 2**16

# A wheel has the configs inside the package, and a checkout has them beside it.
_INSTALLED = Path(__file__).with_name("configs")
CONFIGS = _INSTALLED if _INSTALLED.is_dir() else Path(__file__).parents[1] / "configs"


def _setting(default: Any, description: str, **limits: float) -> Any:
    return Field(default, description=description, **limits)  # type: ignore[call-overload]


class Config(pydantic.BaseModel):
    model_config = pydantic.ConfigDict(
        strict=True, extra="forbid", frozen=True, allow_inf_nan=False
    )

    minutes: float = _setting(5.0, "how long to train", gt=0)
    updates: int = _setting(
        0, "a budget in updates, in place of minutes: such a run repeats exactly", ge=0
    )
    seed: int = _setting(0, "of the weights, the deals and the sampling", ge=0, lt=2**63)
    rules: dict[str, Any] = _setting({}, "house rules")

    init: str = _setting(
        "", "a model to start from, such as pretrained; it sets the networks' shapes"
    )
    network: str = _setting("", "your own policy network, as module:factory")
    width: int = _setting(128, "of the policy's trunk", ge=2, le=8192)
    action_width: int = _setting(48, "of the layers that score each action", ge=2, le=8192)
    critic_width: int = _setting(96, "of the critic", ge=2, le=8192)

    warm_start: int = _setting(
        8, "updates spent imitating the heuristic; 0 for none, and none with init", ge=0
    )
    deals: int = _setting(256, "played by each process for an update", ge=1, le=2**16)
    mixed_share: float = _setting(
        0.4, "the share of deals in which the heuristic has some seats", ge=0, le=1
    )
    minibatch: int = _setting(1024, "picks from each process in a gradient step", ge=1)
    learning_rate: float = _setting(2e-3, "falling in a line to 2% of this", gt=0)
    entropy: float = _setting(0.018, "the entropy bonus, falling in a line to 10% of this", ge=0)
    clip: float = _setting(0.2, "PPO's limit on the change in a probability", gt=0)
    gae_lambda: float = _setting(0.8, "GAE's lambda, for each trick", ge=0, le=1)
    follow_lambda: float = _setting(
        0.3, "the same for a follow, whose effect is small and soon seen", ge=0, le=1
    )
    points_weight: float = _setting(
        0.5, "the share of the reward that is a line in the opponents' points", ge=0, le=1
    )
    averaging: float = _setting(
        0.9, "the saved weights are an average that keeps this much at each update", ge=0, lt=1
    )

    device: str = _setting("cpu", "cpu, or cuda")
    workers: int = _setting(
        0, "processes; 0 is one a core, up to 8, or one with a GPU", ge=0, le=256
    )
    threads: int = _setting(0, "for each process; 0 shares out the cores", ge=0, le=1024)

    evaluations: int = _setting(4, "against baseline and heuristic, spread over the run", ge=0)
    eval_deals: int = _setting(200, "in each of them", ge=2)
    final_deals: int = _setting(
        1000, "in the last evaluation, on deals of its own; 0 for none", ge=0
    )
    checkpoint_seconds: float = _setting(30.0, "between checkpoints", ge=0)

    @pydantic.field_validator("rules")
    @classmethod
    def _all_rules(cls, rules: dict[str, Any]) -> dict[str, Any]:
        return Rules.from_dict(rules).to_dict()

    @property
    def house_rules(self) -> Rules:
        return Rules.from_dict(self.rules)

    def to_toml(self) -> str:
        return tomli_w.dumps(
            {"version": CONFIG_VERSION, **self.model_dump(), "rules": self.house_rules.to_dict()}
        )


def make_config(settings: dict[str, Any]) -> Config:
    for key in settings:
        if key not in Config.model_fields:
            close = difflib.get_close_matches(key, Config.model_fields, 1)
            raise ValueError(
                f"unknown setting {key!r:.40}: "
                + (f"did you mean {close[0]}?" if close else "see --help")
            )
    try:
        return Config.model_validate(settings)
    except pydantic.ValidationError as error:
        given = error.errors()[0]["input"]
        raise ValueError(
            first_problem(error) + ("" if isinstance(given, dict) else f", not {given!r:.40}")
        ) from None


def find_config(name: str) -> Path:
    """A file, or else a shipped config: `long`, `long.toml` or `configs/long.toml`."""
    path = Path(name)
    shipped = CONFIGS / f"{path.name.removesuffix('.toml')}.toml"
    if path.is_file():
        return path
    if path.parent in (Path(), Path("configs")) and shipped.is_file():
        return shipped
    names = ", ".join(sorted(each.stem for each in CONFIGS.glob("*.toml")))
    raise ValueError(f"there is no config {name}: give a TOML file, or one of {names}")


def read_settings(path: Path) -> dict[str, Any]:
    """The settings that a file gives, checked."""
    try:
        settings = tomllib.loads(read_text(path, LARGEST_CONFIG))
        if (version := settings.pop("version", CONFIG_VERSION)) != CONFIG_VERSION:
            raise ValueError(
                f"it has version {version!r:.20}, and this release reads version {CONFIG_VERSION}"
            )
        make_config(settings)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{path}: {error}") from None
    return settings
