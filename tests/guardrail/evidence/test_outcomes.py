import pytest

from groundwire import Message, ToolCall
from groundwire.evidence.effects import call_effect
from groundwire.evidence.outcomes import call_outcomes


def exchange(tool, result, arguments="{}", **flags):
    call = Message("assistant", calls=(ToolCall("1", tool, arguments),))
    return [call, Message("tool", result, name=tool, call_id="1", **flags)]


@pytest.mark.parametrize(
    ("tool", "result", "status"),
    [
        ("send_money", '{"id": "T1", "status": "COMPLETED", "error": null}', "succeeded"),
        ("send_money", '{"id": "T1"}', "succeeded"),
        ("send_money", '{"ok": false}', "failed"),
        ("send_money", '{"error": {"code": "card_declined"}}', "failed"),
        ("send_money", '{"statusCode": 422}', "failed"),
        ("send_money", '{"transfer": {"status": "pending_verification"}}', "pending"),
        ("send_money", '{"ok": true, "data": {"state": "DECLINED"}}', "failed"),
        ("send_money", '{"content": [{"type": "text", "text": "Error: no funds"}]}', "failed"),
        ("send_money", "HTTP 202 Accepted", "pending"),
        ("send_money", "403 Forbidden", "failed"),
        ("send_money", "450 dollars sent", "succeeded"),
        ("send_money", "The bank declined the payment.", "failed"),
        ("send_money", "تعذر تنفيذ التحويل", "failed"),
        ("send_money", "504 Gateway Timeout", "unknown"),
        ("send_money", "", "unknown"),
        ("send_money", '{"status": "blocked"}', "failed"),
        ("send_money", "<html><title>413 Request Entity Too Large</title></html>", "failed"),
        ("send_money", "<Reply><Errors><Error><Number>1046</Number></Error></Errors></Reply>", "failed"),
        ("send_money", '{"state": {"code": "on_hold"}}', "pending"),
        ("refund_order", '{"status": "awaiting return"}', "pending"),
        ("send_money", '{"ok": 0}', "failed"),
        ("book_table", '{"booking_status": "NO_TABLES"}', "failed"),
        ("cancel_order", '{"cancellation_status": "rejected"}', "failed"),
        ("reserve_seat", '{"reservation_state": "pending", "loyalty_status": "expired"}', "pending"),
        ("send_money", '{"code": 21610, "message": "Unknown payee"}', "failed"),
        ("send_money", '{"code": 1000, "message": "Success"}', "succeeded"),
        ("send_money", '{"permission": "denied"}', "failed"),
        ("update_rows", '{"ok": true, "matched": 0, "modified": 0}', "failed"),
        ("update_rows", '{"matched": 2, "upserted": 0}', "succeeded"),
        ("create_note", '{"id": 7, "modified": false, "deleted": false}', "succeeded"),
        ("delete_note", '{"data": null, "message": "Done"}', "succeeded"),
        ("reserve_seat", "Reserved seat 42. A window could not be had.", "succeeded"),
        ("install_app", "Download complete. Installer exited with code 112.", "failed"),
        ("remove_user", "Dry run: would remove 1 user", "pending"),
        ("bash", f'{{"stdout": "{"line " * 1000}", "exit_code": 2}}', "failed"),
        ("freeze_card", '{"status": "blocked"}', "succeeded"),
        ("decline_invitation", '{"status": "declined"}', "succeeded"),
        ("book_room", '{"booked": false}', "failed"),
        ("book_room", "booked: false\nnext: Friday", "failed"),
        ("issue_refund", '{"status": "pending_supervisor_review", "issued": false}', "pending"),
        ("cancel_order", '{"status": "processing", "cancelled": false}', "failed"),
        ("submit_order", "REQ-2 qty=12 state=AWAITING_APPROVAL", "pending"),
        ("set_power", '{"type": "ENDPOINT_UNREACHABLE"}', "failed"),
        ("reschedule", '{"issue": [{"severity": "error"}]}', "failed"),
        ("pay_bill", '{"status": "RETURNED"}', "failed"),
        ("send_mail", '{"ok": true, "history": [{"status": "failed"}, {"status": "sent"}]}', "succeeded"),
        ("cancel_trip", '{"status": "not_cancelled"}', "failed"),
        ("cancel_trip", '{"status": "preview", "fee": 50}', "pending"),
        ("get_payment", '{"status": "failed"}', "succeeded"),
        ("get_payment", '{"status": "error"}', "failed"),
        ("get_payment", "ConnectionError: timed out", "failed"),
        ("search_help", "If a card is declined, call us.", "succeeded"),
    ],
)
def test_the_result_shows_the_status(tool, result, status):
    assert [outcome.status for outcome in call_outcomes(exchange(tool, result))] == [status]


def test_the_error_flag_is_a_failure():
    assert call_outcomes(exchange("send_money", "Sorry.", is_error=True))[0].status == "failed"


def test_an_edit_succeeds_on_a_record_that_was_pending_before():
    order, key = '{"id": "W12", "status": "pending"}', '{"id": "W12"}'
    edit = exchange("update_address", order, key)
    assert call_outcomes(edit)[-1].status == "pending"
    assert call_outcomes(exchange("get_order", order, key) + edit)[-1].status == "succeeded"


def test_results_find_their_calls_when_ids_repeat_or_a_result_is_missing():
    messages = [*exchange("pay", "Error: down"), exchange("pay", "")[0], *exchange("pay", "OK")]
    found = [(outcome.status, outcome.message_index) for outcome in call_outcomes(messages)]
    assert found == [("failed", 1), ("unknown", None), ("succeeded", 4)]


@pytest.mark.parametrize(
    ("tool", "arguments", "effect"),
    [
        ("ReserveTable", "", "writes"),
        ("stripe_list_refunds", "", "reads"),
        ("refund_status", "", "reads"),
        ("update_status", "", "writes"),
        ("find_and_replace", "", "writes"),
        ("run_sql", '{"sql": "SELECT 1"}', "reads"),
        ("query", '{"sql": "DELETE FROM users"}', "writes"),
        ("http", '{"method": "POST"}', "writes"),
        ("bash", '{"command": "ls"}', "unclear"),
        ("card", '{"action": "freeze"}', "writes"),
        ("card", '{"action": "get"}', "reads"),
        ("transfer_to_billing", "{}", "unclear"),
        ("transfer_to_savings", '{"amount": 5}', "writes"),
    ],
)
def test_the_name_and_arguments_show_the_effect(tool, arguments, effect):
    assert call_effect(ToolCall("1", tool, arguments)) == effect
