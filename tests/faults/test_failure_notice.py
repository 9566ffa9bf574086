"""A gateway names a match that cannot be built, and keeps serving."""

from datetime import UTC, datetime

import pytest
from playwright.sync_api import expect

from harness.samples import make_action, make_clock, make_deletion, make_fixture, make_goal
from harness.services import wait_until
from harness.stack import GatewayProcess
from tests.support.browser import PHONE, open_page
from tests.support.faulty_plugins import POISON_PLAYER, PROGRAM, SECRET

pytestmark = pytest.mark.faults


@pytest.mark.browser
def test_dashboard_names_failing_match_until_its_record_is_deleted(chromium, tmp_path):
    poison_record = make_action(9, player=POISON_PLAYER)
    with GatewayProcess(tmp_path, "serve", program=PROGRAM) as gateway:
        gateway.post([make_fixture(), make_goal(5)])
        assert gateway.post([poison_record])["applied"] == 1
        with open_page(chromium, gateway.url, PHONE) as page:
            notice = page.get_by_role("alert")
            expect(notice).to_contain_text("The records of match m1 are stored")
            expect(notice).to_contain_text("IndexError")
            expect(notice).not_to_contain_text(SECRET)
            gateway.post([make_deletion(poison_record)])
            expect(notice).to_be_empty()


def test_gateway_survives_failing_match_with_running_manual_clock(tmp_path):
    with GatewayProcess(tmp_path, "serve", program=PROGRAM) as gateway:
        gateway.post(
            [make_fixture(), make_clock(57, at=datetime.now(UTC), by_hand=True, revision=1)]
        )
        gateway.post([make_action(9, player=POISON_PLAYER)])
        wait_until(lambda: "cannot advance the manual clock" in gateway.read_output(), 90)
        assert gateway.post([make_fixture(match="m2")])["applied"] == 1
        assert gateway.stop() == 0
