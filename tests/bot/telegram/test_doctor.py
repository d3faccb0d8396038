import pytest

from bot.core.events import Chat
from tests.servers.telegram.world import BOT


async def test_a_healthy_bot_passes_and_loses_no_update(adapter, server, group):
    findings = await adapter.doctor([Chat(group.id, "Neighbours")])
    assert [finding.ok for finding in findings] == [True] * 3
    assert "?startgroup&admin=delete_messages+restrict_members" in findings[0].detail
    assert not server.counts["getUpdates"]


@pytest.mark.parametrize(
    ("status", "rights", "advice"),
    [
        ("administrator", {"can_delete_messages": False}, "give it “Delete messages”."),
        ("administrator", {"can_restrict_members": False}, "give it “Ban users”."),
        ("member", {}, "It is not an admin"),
        ("kicked", {}, "Add it again: https://t.me/"),
    ],
)
async def test_each_lack_in_a_group_comes_with_its_remedy(adapter, server, group, status, rights, advice):
    server.set_member(group, BOT, status, **rights)
    *_, finding = await adapter.doctor([Chat(group.id, "Neighbours")])
    assert (finding.subject, finding.ok) == ("Telegram group Neighbours", False)
    assert advice in finding.detail


async def test_a_stray_webhook_is_found_and_not_printed(adapter, server):
    server.webhook = {"url": "https://example.org/secret-path"}
    _, finding = await adapter.doctor([])
    assert not finding.ok
    assert "webhook" in finding.detail
    assert "secret-path" not in finding.detail
