"""The topic configuration that pitchwire depends on, and its enforcement on existing topics."""

import logging
from collections.abc import Mapping
from functools import cache
from typing import Any

from kafka.admin import ConfigResource

from pitchwire.errors import ConfigurationError

log = logging.getLogger("pitchwire")

OUTPUT_CONFIG = {"cleanup.policy": "delete"}
"""Compaction keeps one message for each key, which is the competition."""
INPUT_CONFIG = OUTPUT_CONFIG | {"retention.ms": "-1", "retention.bytes": "-1"}
"""Unlimited retention, so that the store can always be rebuilt."""
SETTINGS_CONFIG = {"cleanup.policy": "compact"}


def enforce_topic_configs(admin: Any, expected_configs: Mapping[str, Mapping[str, str]]) -> None:
    """Check each topic in `expected_configs`, and override what it inherits from the broker.

    A value set on the topic itself is the user's choice, and is never changed.

    Raises:
        PitchwireError: If a topic's `cleanup.policy` would lose messages, and cannot be changed.
    """
    resources = [ConfigResource("TOPIC", topic) for topic in expected_configs]
    actual_configs = admin.describe_configs(resources, config_filter="all")["topic"]
    for topic, expected in expected_configs.items():
        actual = actual_configs[topic]
        if not actual:  # kafka-python returns no entries, and no error, if access is denied.
            _warn_once(f"cannot read the configuration of topic {topic} (expected {expected})")
        mismatches = {
            key: value
            for key, value in expected.items()
            if key in actual and actual[key]["value"] != value
        }
        inherited = {
            key: value
            for key, value in mismatches.items()
            if actual[key]["config_source"] != "DYNAMIC_TOPIC_CONFIG"
        }
        if inherited and _alter_topic(admin, topic, inherited):
            mismatches = {key: mismatches[key] for key in mismatches.keys() - inherited.keys()}
        for key, value in sorted(mismatches.items()):
            message = (
                f"topic {topic} has {key}={actual[key]['value']}, so Kafka deletes messages that "
                f"pitchwire needs: set {key}={value} on the topic"
            )
            if key == "cleanup.policy":
                raise ConfigurationError(message)
            _warn_once(message)  # Some hosted services do not allow unlimited retention.


def _alter_topic(admin: Any, topic: str, config: dict[str, str]) -> bool:
    results = admin.alter_configs([ConfigResource("TOPIC", topic, config)], raise_on_unknown=False)
    if results["topic"][topic] != "OK":
        return False
    assignments = ", ".join(f"{key}={value}" for key, value in config.items())
    _warn_once(f"set {assignments} on topic {topic}: the broker's defaults would delete messages")
    return True


@cache
def _warn_once(message: str) -> None:
    log.warning("%s", message)
