"""Every request is answered, and features are offered only where they work."""

import json
import re

import pytest
from commands import Project
from lsprotocol.types import ErrorCodes

DOCUMENT = {"uri": "file:///k.ptx"}
OPEN = {"textDocument": DOCUMENT | {"languageId": "ptx", "version": 1, "text": "ret;"}}
FEATURES = "hover", "formatting", "rangeFormatting", "rename", "codeAction", "semanticTokens/range"


def request(number, method, params=None):
    return {"id": number, "method": method} | ({} if params is None else {"params": params})


def start(**capabilities):
    initialize = request("start", "initialize", {"capabilities": {"textDocument": capabilities}})
    return initialize, {"method": "initialized", "params": {}}


@pytest.fixture
def converse(tmp_path):
    """All that the server writes in answer to some messages."""

    def converse(*messages):
        bodies = [json.dumps({"jsonrpc": "2.0"} | it) for it in (*messages, {"method": "exit"})]
        frames = "".join(f"Content-Length: {len(it)}\r\n\r\n{it}" for it in bodies)
        output = Project(tmp_path).lint("--server", stdin=frames).stdout
        return list(map(json.loads, re.split(r"(?s)Content-Length.*?\r\n\r\n", output)[1:]))

    return converse


def error_codes(replies):
    return {it["id"]: it.get("error", {}).get("code") for it in replies if "method" not in it}


def test_bad_parameters_are_refused(converse):
    bad = None, {}, [], 3, {"textDocument": 3}, {"textDocument": {}, "position": {"line": -1}}
    asked = [
        request(f"{it} {params}", f"textDocument/{it}", params) for it in FEATURES for params in bad
    ]
    replies = converse(*start(), {"method": "textDocument/didOpen", "params": OPEN}, *asked)
    assert error_codes(replies) == {"start": None} | {
        it["id"]: ErrorCodes.InvalidParams for it in asked
    }


def test_requests_out_of_turn_or_unknown_are_refused(converse):
    symbols = "textDocument/documentSymbol", {"textDocument": DOCUMENT}
    replies = converse(
        request("early", *symbols),
        *start(),
        request("unknown", "no/such"),
        request("old", *symbols) | {"jsonrpc": "1.0"},
        request("in turn", *symbols),
        request("end", "shutdown"),
        request("late", *symbols),
    )
    assert error_codes(replies) == {
        "early": ErrorCodes.ServerNotInitialized,
        "start": None,
        "unknown": ErrorCodes.MethodNotFound,
        "old": ErrorCodes.InvalidRequest,
        "in turn": None,
        "end": None,
        "late": ErrorCodes.InvalidRequest,
    }


def test_a_client_that_can_tell_files_apart_is_offered_hover_and_formatting_for_ptx(converse):
    dynamic = {"dynamicRegistration": True}
    started, registering = converse(*start(hover=dynamic, rangeFormatting=dynamic))
    offered = started["result"]["capabilities"]
    assert offered.keys().isdisjoint(("hoverProvider", "documentRangeFormattingProvider"))
    assert offered["documentFormattingProvider"] and offered["codeActionProvider"]
    for_ptx = {"documentSelector": [{"language": "ptx"}, {"pattern": "**/*.ptx"}]}
    assert {
        it["method"]: it["registerOptions"] for it in registering["params"]["registrations"]
    } == {
        "textDocument/hover": for_ptx,
        "textDocument/rangeFormatting": for_ptx,
    }
