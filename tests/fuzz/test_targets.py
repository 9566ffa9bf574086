"""The fuzzer runs only on request, so this detects a target that an interface change has broken."""

import pytest

from tests.fuzz.targets import TARGETS


# `tests/faults/test_arbitrary_records.py` covers the engine's target, whose seeds take far longer.
@pytest.mark.parametrize("name", sorted(TARGETS.keys() - {"engine"}))
def test_fuzz_target_accepts_its_seeds(name, data, tmp_path):
    seeds = TARGETS[name].create_seeds()
    assert seeds
    for index, seed in enumerate(seeds):
        directory = tmp_path / str(index)
        directory.mkdir()
        for file_name, text in seed.items():
            (directory / file_name).write_bytes(text.encode())
        TARGETS[name].parse(directory)
