"""Factories for small synthetic matches."""

from datetime import timedelta

from harness import samples


def make_action_fields(
    seconds,
    x,
    y,
    end_x=None,
    end_y=None,
    type="pass",
    result="success",
    side="home",
    **extra_fields,
):
    coordinates = {"x": x, "y": y, "end_x": end_x, "end_y": end_y}
    return (
        {"seconds": seconds, "type": type, "result": result, "side": side}
        | coordinates
        | extra_fields
    )


def make_wing_attack(start, y=60, side="home", result="fail"):
    """Return the fields of a pass down the wing at `y`, a cross and a shot."""
    return [
        make_action_fields(start, 60, y, 90, y, side=side),
        make_action_fields(start + 2, 90, y, 97, 34, "cross", side=side),
        make_action_fields(start + 4, 97, 34, type="shot", result=result, side=side),
    ]


def make_match_records(actions, *, day=0, until=None, home="Reds", away="Blues"):
    """Return a finished match, or a live one at second `until` of the first half."""
    return [
        samples.make_fixture(kickoff=samples.KICKOFF + timedelta(days=day), home=home, away=away),
        *(samples.make_action(id=f"a{n:05}", **fields) for n, fields in enumerate(actions)),
        samples.make_clock(until) if until else samples.make_result(0, 0),
    ]
