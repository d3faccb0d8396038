import csv
import io

import pytest

from bot.core.commands import export
from bot.core.desk import REPORTS_IN_TEN_MINUTES
from bot.core.events import Added, Chat, Place, Removed, Sender, Target
from bot.core.port import PermanentError, Right
from bot.core.routing import REQUESTS_A_MINUTE
from bot.store import tables
from bot.store.erasing import DAY
from tests.support.rig import ADMIN, DOUBTFUL, EVERY_RIGHT, EXTREME, GROUP, HATE, MEMBER, OTHER
from tests.support.waiting import until


async def test_check_answers_in_plain_words_and_repeats_nothing(rig):
    for text, said in [
        (HATE, "looks like religious hate.\nHate score: 90%. This is a machine's estimate"),
        ("ቃል [racist 0.55]", "not sure"),
        ("ቃል [offensive 0.9]", "looks rude"),
        ("ቃል", "does not look like"),
        ("ቃል [tigrinya]", "can't judge"),
        ("", "Reply to a message"),
    ]:
        answer = await rig.command(f"/check {text}", MEMBER)
        assert said in answer
        assert "ቃል" not in answer
    assert await rig.cases() == []


async def test_too_many_checks_get_one_warning_and_only_that_member_waits(rig):
    answers = [await rig.command("/check ሰላም", MEMBER) for _ in range(REQUESTS_A_MINUTE + 2)]
    assert answers[-2:] == ["That is too many requests. Please wait a minute.", ""]
    assert await rig.command("/check ሰላም", Sender(9)) == answers[0]
    await rig.wait(60)
    assert await rig.command("/check ሰላም", MEMBER) == answers[0]


async def test_reports_open_one_case_each_never_delete_and_are_limited(rig):
    first = rig.message(EXTREME)
    reported = [first, first, *(rig.message(f"ሰላም {each}") for each in range(REPORTS_IN_TEN_MINUTES - 1))]
    answers = [await rig.command("/report", Sender(9), reply_to=message) for message in reported]
    assert "Please wait" in answers[-1]
    assert (len(await rig.cases()), rig.deleted, await rig.strikes()) == (REPORTS_IN_TEN_MINUTES - 1, [], 0)


async def test_the_queue_puts_appeals_first_and_pages_through_every_case_once(rig):
    await rig.command("/log off", group=None)
    await rig.handle(
        *(rig.message(f"{HATE if each < 4 else DOUBTFUL} {each}", Sender(each)) for each in range(1, 13))
    )
    await rig.command("/appeal", Sender(2), group=None)
    rig.port.shown.clear()
    await rig.command("/queue", group=None)
    await rig.press("More")
    await rig.press("More")
    listed = [int(text.split("case ")[1].split()[0]) for text in rig.seen() if "Score" in text]
    assert listed == [2, *range(12, 3, -1), 3, 1]
    assert rig.seen()[-1].endswith("Open cases: 10")


async def test_stats_and_history(rig):
    for text in ("ሰላም", DOUBTFUL, EXTREME, HATE):
        message = await rig.say(text)
    await rig.press("Restore")
    stats = await rig.command("/stats", group=None)
    for line in (
        "checked: 4",
        "Cases: 3",
        "religious hate: 1",
        "ethnic hate: 1",
        "Removed: 2",
        "not hate: 1",
        "Open cases: 2",
    ):
        assert line in stats
    await rig.command("/history", reply_to=message)
    assert all(part in rig.seen()[-1] for part in ("Kebede", "Strikes: 1 of 3", DOUBTFUL, "Not hate"))
    assert not any("Kebede" in text or "ቃል" in text for text in rig.seen(GROUP.id))


async def test_records_are_offered_by_link_to_an_admin_who_cannot_be_written_to(rig):
    await rig.say(DOUBTFUL)
    rig.port.fail("send", PermanentError("403", "unreachable"))
    assert "ቃል" not in await rig.command(f"/history {MEMBER.id}")
    payload = rig.find("Open in private", GROUP.id)[1].url.partition("=")[2]
    assert DOUBTFUL in await rig.command(f"/start {payload}", group=None)


def exported(rig):
    files = [message.attachment.content for message in rig.port.shown.values() if message.attachment]
    assert all(file.startswith(b"\xef\xbb\xbf") for file in files)
    return files, [
        row for file in files for row in csv.DictReader(io.StringIO(file.decode("utf-8-sig"), newline=""))
    ]


async def test_export_keeps_text_as_text(rig):
    nasty = ["=1+1", "+1", "-1", "@SUM(1)", "\t=1", " =1", "\r=1", "＝1"]
    await rig.handle(*(rig.message(f"{start} {DOUBTFUL}", Sender(2**60 + 1, start)) for start in nasty))
    await rig.say(quoted := f'ሀ,"ለ";=1\nሐ {DOUBTFUL}')
    await rig.say(DOUBTFUL, group=OTHER)
    await rig.command("/export")
    *rows, last = exported(rig)[1]
    assert [(row["sender"], row["text"][0]) for row in rows] == [("'" + start, "'") for start in nasty]
    assert (rows[0]["sender_id"], last["text"], last["time"]) == (
        f"id{2**60 + 1}",
        quoted,
        "2027-01-15 11:00:00",
    )


async def test_a_large_export_comes_in_parts_that_lose_nothing(rig, monkeypatch):
    monkeypatch.setattr(export, "_FILE_BYTES", 2000)
    await rig.handle(*(rig.message(f"{DOUBTFUL} {each}") for each in range(40)))
    await rig.command("/export")
    files, rows = exported(rig)
    assert len(files) > 2
    assert [int(row["case"]) for row in rows] == list(range(1, 41))


async def test_an_admin_of_several_groups_picks_one_and_the_command_goes_on(rig):
    more = [Chat(-each, f"Group {each}") for each in range(1, 11)]
    rig.port.held |= {(each.id, ADMIN.id): EVERY_RIGHT for each in more}
    await rig.handle(*(Added(group=each, place=Place(each.id)) for each in more))
    rig.port.held[-1, ADMIN.id] = Right.NONE
    await rig.command("/settings strict", group=None)
    with pytest.raises(AssertionError):
        rig.find("Group 1")
    await rig.press("More")
    await rig.press("Group 10")
    assert [group.title for group in rig.core.groups.served() if group.settings.preset == "strict"] == [
        "Group 10"
    ]


async def test_a_command_in_a_log_chat_is_about_the_group_that_logs_there(rig):
    await rig.command(f"/log {OTHER.id}")
    await rig.say(DOUBTFUL)
    await rig.command("/stats", group=OTHER)
    assert "Cases: 1" in rig.seen(OTHER.id)[-1]
    assert "Only an admin" in await rig.command("/stats", MEMBER, group=OTHER)


async def test_trusted_roles_and_exempt_topics_until_undone(rig):
    await rig.command("/trust", target=Target("role", 7))
    await rig.handle(rig.message(HATE, Sender(9, roles=(6, 7))))
    await rig.press("Undo", chat=GROUP.id)
    await rig.command("/exempt", sections=(40,))
    await rig.handle(rig.message(HATE, sections=(41, 40)))
    assert rig.deleted == []
    await rig.command("/exempt off", sections=(40,))
    await rig.say(HATE, Sender(9, roles=(7,)), sections=(40,))
    assert rig.deleted == [3]


async def test_the_watch_list_matches_other_spellings_and_only_flags(rig):
    await rig.command("/watch ሰላቢ")
    await rig.command("/watch  ሠላቢ ")
    await rig.handle(*map(rig.message, ["የሠላቢዎች፡ሥራ", "selabi nachew", "ሰላም"]))
    assert [(case.message_id, case.source) for case in await rig.cases()] == [(1, "watch"), (2, "watch")]
    assert (rig.deleted, rig.group.settings.watch) == ([], ("ሠላቢ",))
    await rig.command("/watch")
    await rig.press("✖ ሠላቢ")
    assert rig.group.settings.watch == ()
    assert "a word or a few words" in await rig.command("/watch 😀")


async def test_an_allowed_word_is_left_out_and_the_rest_is_still_judged(rig, judge, monkeypatch):
    texts, classify = [], judge.classify
    monkeypatch.setattr(judge, "classify", lambda batch: texts.extend(batch) or classify(batch))
    await rig.command("/allow አህያ")
    await rig.say("የአህያ ዋጋ ጨመረ")
    assert [text.split() for text in texts] == [["ዋጋ", "ጨመረ"]]


async def test_a_digests_offer_works_only_in_its_own_group(rig):
    await rig.say("ሰላም", group=OTHER)
    await rig.command("/settings", group=None)
    posted, _ = rig.find("Strict")
    other = rig.core.groups.by_chat("test", OTHER.id)
    foreign, own = [await rig.core.offer_watch(group, "አዲስ ቃል", "Watch") for group in (other, rig.group)]
    forged = type(own)("Watch", foreign.data.replace(f":{other.id}:", f":{rig.group.id}:"))
    assert "no longer works" in await rig.push(posted, forged)
    await rig.push(posted, own)
    assert rig.group.settings.watch == ("አዲስ ቃል",)


async def test_the_greeting_asks_for_rights_and_says_once_when_they_come(rig):
    added, rig.port.own = Added(group=OTHER, place=Place(OTHER.id), by=Sender(9, language="en")), Right.NONE
    await rig.handle(added, added)
    rig.port.own = EVERY_RIGHT
    await rig.handle(added, added)
    greeting, thanks = rig.seen(OTHER.id)
    assert "delete messages, mute members, ban members" in greeting
    assert thanks == "I now have the rights that I need."
    await rig.handle(Removed(group=OTHER), added)
    assert len(rig.seen(OTHER.id)) == 3


async def test_a_group_that_the_operator_has_not_listed_is_left_and_leaves_no_trace(rig, monkeypatch):
    monkeypatch.setattr("bot.core.membership._MIGRATION_SECONDS", 0)
    await rig.restart(allowed=[GROUP.id])
    await rig.handle(
        Added(group=OTHER, place=Place(OTHER.id)),
        rig.message(HATE, group=OTHER),
        rig.typed("/help", group=OTHER),
    )
    await until(lambda: rig.port.calls)
    assert rig.port.calls == [("leave", OTHER.id)]
    assert (len(await rig.rows(tables.groups)), await rig.counted()) == (1, 0)


async def test_words_after_check_do_not_hide_the_hate_that_it_replies_to(rig):
    answer = await rig.command("/check ይሄስ?", MEMBER, reply_to=rig.message(DOUBTFUL))
    assert "you replied to:\n🚩" in answer
    assert "you replied to" not in await rig.command(f"/check {HATE}", MEMBER, reply_to=rig.message(EXTREME))


async def test_editing_hate_away_and_reporting_the_rest_keeps_the_evidence(rig):
    message = await rig.say(DOUBTFUL)
    edited = await rig.say("ሰላም", id=message.id, edited=True)
    await rig.command("/report", MEMBER, reply_to=edited)
    assert [case.evidence.text for case in await rig.cases()] == [DOUBTFUL]


async def test_a_report_of_an_old_message_lasts_until_an_admin_can_see_it(rig):
    flagged, harmless = await rig.say(DOUBTFUL), await rig.say("ሰላም")
    await rig.wait(31 * DAY)
    await rig.core.keep_house()
    for message in (flagged, harmless):
        await rig.command("/report", Sender(9), reply_to=message)
    await rig.core.keep_house()
    assert [(case.status, case.evidence.text) for case in await rig.cases()] == [
        ("open", DOUBTFUL),
        ("open", "ሰላም"),
    ]
    assert "Score: 0%, the model saw no hate" in rig.seen()[-1]


@pytest.mark.parametrize("plea", ["it was a joke", "2"])
async def test_an_appeal_may_come_with_a_plea(rig, plea):
    await rig.say(HATE)
    assert "Your appeal has gone" in await rig.command(f"/appeal {plea}", MEMBER, group=None)


async def test_an_appeal_made_in_the_group_offers_a_way_to_hear_the_answer(rig):
    await rig.say(EXTREME)
    await rig.command("/appeal", MEMBER)
    payload = rig.find("Get the answer in private", GROUP.id)[1].url.partition("=")[2]
    assert "Muted until 2027-01-15 12:00 EAT" in await rig.command(f"/start {payload}", MEMBER, group=None)


async def test_exempting_a_topic_offers_the_list(rig):
    await rig.command("/exempt", sections=(40,))
    await rig.press("Exempt channels and topics", chat=GROUP.id)
    await rig.press("✖ 40", chat=GROUP.id)
    assert rig.group.settings.exempt == frozenset()


async def test_log_off_in_the_log_chat_stops_the_cards(rig):
    await rig.command(f"/log {OTHER.id}")
    assert "no longer go to the log chat" in await rig.command("/log off", group=OTHER)
    assert rig.group.log_chat_id is None


async def test_a_log_chat_that_was_opened_up_is_shown_no_case_on_request(rig):
    await rig.say(DOUBTFUL)
    await rig.command(f"/log {OTHER.id}")
    rig.port.log_problems[OTHER.id] = "public"
    assert DOUBTFUL in await rig.command("/queue", group=OTHER)
    assert rig.seen(OTHER.id) == ["I have answered you in private."]


async def test_a_log_chat_is_not_offered_as_a_second_group(rig):
    rig.port.held[OTHER.id, ADMIN.id] = EVERY_RIGHT
    await rig.handle(Added(group=OTHER, place=Place(OTHER.id)))
    await rig.command(f"/log {OTHER.id}")
    assert (await rig.command("/stats", group=None)).startswith(GROUP.title)


async def test_a_typed_id_outranks_the_message_replied_to(rig):
    await rig.command("/trust 9", reply_to=rig.message("ሰላም"))
    assert rig.group.settings.trusted_members == {9}


async def test_a_watched_word_in_a_quotation_is_flagged_without_a_strike(rig):
    await rig.command("/watch ጅብ")
    await rig.say("", quoted="የጅብ ልጅ")
    assert "only quoted this.\nIt matches the watch list." in rig.seen()[-1]
    await rig.press("Delete")
    assert ([case.source for case in await rig.cases()], await rig.strikes()) == (["quote"], 0)


async def test_help_does_not_promise_to_remove_nothing_once_a_threshold_is_set(rig):
    await rig.command("/settings review")
    await rig.command("/settings delete 80%")
    assert "remove nothing" not in await rig.command("/help", MEMBER)


async def test_a_name_cannot_turn_its_line_around(rig):
    await rig.say(DOUBTFUL, Sender(9, "a\u202eb"))
    assert "From: ab\n" in rig.seen()[-1]


async def test_a_group_is_greeted_even_if_the_bots_rights_cannot_be_read(rig):
    async def refuse(group):
        raise PermanentError("404")

    rig.port.own_rights = refuse
    await rig.handle(Added(group=OTHER, place=Place(OTHER.id)))
    assert ["I watch for" in text and "I lack" not in text for text in rig.seen(OTHER.id)] == [True]
