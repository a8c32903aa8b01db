"""Where the workflow's own files lie: inside an installed package, or else in the checkout."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from idiolect.config.layers import read_yaml, stack
from idiolect.workflow.plan import Study, plan_study

PACKAGE = Path(__file__).parents[1]
WORKFLOW = PACKAGE / "bundled" if (PACKAGE / "bundled").is_dir() else PACKAGE.parents[1]
CONFIG = WORKFLOW / "config"


def built_in_studies() -> list[str]:
    return [path.stem for path in (CONFIG / "studies").glob("*.yaml")]


def read_preset(name: str) -> dict[str, Any]:
    return read_yaml(CONFIG / "presets" / f"{name}.yaml")


def planned(config: Mapping[str, Any]) -> Study:
    return plan_study(stack(CONFIG, config, [], None), CONFIG)
