"""Calls in each of the library's protocols, made by hand so that a test can send anything."""

import gzip
import json
import struct
from typing import NamedTuple
from urllib.parse import unquote

from connectrpc.code import Code
from protobuf import message_from_json_value, message_to_json_value

from moothall.adapters.http.rpc.contract import methods
from moothall.adapters.http.rpc.streams import STREAMS

PROTOCOLS = ("connect", "grpc-web", "grpc-web+json")
_GRPC_CODES = "ok canceled unknown invalid_argument deadline_exceeded not_found already_exists "
_GRPC_CODES += "permission_denied resource_exhausted failed_precondition aborted out_of_range "
_GRPC_CODES += "unimplemented internal unavailable data_loss unauthenticated"


class Answer(NamedTuple):
    code: str
    message: str
    messages: list


def path_of(name):
    (path,) = (path for path in methods() if path.endswith(f"/{name}"))
    return path


def encoded(path, fields, protocol="connect"):
    message = message_from_json_value(methods()[path].input.type, fields)
    return message.to_json().encode() if protocol.endswith("json") else message.to_binary()


def call(http, protocol, path, body, headers=None, *, gzipped=False, seconds=None):
    """`body` is a request's fields, or its bytes. A stream is read for `seconds`, or to its end."""
    body = encoded(path, body, protocol) if isinstance(body, dict) else body
    is_unary = protocol == "connect" and path not in STREAMS
    if protocol == "connect":
        media = "proto" if is_unary else "connect+proto"
        compression = "Content-Encoding" if is_unary else "Connect-Content-Encoding"
        deadline = {"Connect-Timeout-Ms": f"{(seconds or 0) * 1000:.0f}"}
    else:
        media, compression = protocol, "Grpc-Encoding"
        deadline = {"Grpc-Timeout": f"{(seconds or 0) * 1000:.0f}m"}
    sent = {
        "Content-Type": f"application/{media}",
        **(deadline if seconds else {}),
        **(headers or {}),
    }
    if gzipped:
        sent[compression] = "gzip"
    if not is_unary:
        body = struct.pack(">BI", gzipped, len(body)) + body
    response = http.post(path, content=body, headers=sent)
    output = methods()[path].output.type
    parse = output.from_json if protocol.endswith("json") else output.from_binary
    if not is_unary:
        return _enveloped(response, parse, protocol)
    if response.status_code == 200:
        return Answer("ok", "", [plain(parse(response.content))])
    return Answer(Code(response.json()["code"]).value, response.json()["message"], [])


def plain(message):
    return message_to_json_value(message, use_proto_field_name=True)


def _enveloped(response, parse, protocol):
    assert response.status_code == 200, response.text
    unread, messages, trailers = response.content, [], dict(response.headers)
    while unread:
        flags, length = struct.unpack_from(">BI", unread)
        part, unread = unread[5 : 5 + length], unread[5 + length :]
        part = gzip.decompress(part) if flags & 1 else part
        if flags < 2:
            messages.append(plain(parse(part)))
        elif protocol == "connect":
            error = json.loads(part).get("error", {})
            return Answer(error.get("code", "ok"), error.get("message", ""), messages)
        else:
            trailers = dict(line.split(": ", 1) for line in part.decode().splitlines())
    code = _GRPC_CODES.split()[int(trailers["grpc-status"])]
    return Answer(code, unquote(trailers.get("grpc-message", "")), messages)
