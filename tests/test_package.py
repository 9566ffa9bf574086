import pitchwire


def test_package_dir_lists_public_api():
    assert {"players", "tactics", "Table"} <= set(dir(pitchwire))
    assert all(callable(getattr(pitchwire, name)) for name in dir(pitchwire))
