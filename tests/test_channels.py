from hypothesis import given
from hypothesis import strategies as st

from pitchwire import channels


@given(st.lists(st.text("ab/*%2F é", min_size=1), min_size=2, max_size=4))
def test_channel_escapes_any_name_as_one_segment(names):
    name = channels.join_channel(*names)
    assert channels.split_channel(name) == names
    assert channels.parse_competition(name) == names[1]
    assert channels.is_pattern_match("/".join("*" * len(names)), name)
    assert not channels.is_pattern_match(f"{name}/**", name)
