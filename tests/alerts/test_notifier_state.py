import msgspec
import pytest

from pitchwire.alerts.notifier_state import NotifierState
from pitchwire.errors import PitchwireError


@pytest.mark.parametrize(("content", "remedy"), [({"version": 3}, "upgrade"), ([], "delete it")])
def test_state_load_rejects_invalid_file_with_remedy(tmp_path, content, remedy):
    (tmp_path / "state.json").write_bytes(msgspec.json.encode(content))
    with pytest.raises(PitchwireError, match=remedy):
        NotifierState.load(tmp_path / "state.json")
