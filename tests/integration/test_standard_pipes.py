"""The MCP server's standard input and output, in a child that echoes each line."""

import socket
import subprocess
import sys

ECHO = """
import asyncio, subprocess
from moothall.adapters.mcp.pipes import standard_pipes

async def echo():
    async with standard_pipes() as wire:
        if wire is None:
            return print("left to the SDK")
        subprocess.run("cat; echo from a child", shell=True)
        print("stray", flush=True)
        async for line in wire:
            await wire.write(line)
            await wire.flush()

asyncio.run(echo())
"""
COMMAND = [sys.executable, "-c", ECHO]


def test_long_lines_and_bad_bytes_pass_whole_and_nothing_else_reaches_the_wire():
    long = "é".encode() * 1_000_000 + b"\n"
    child = subprocess.run(COMMAND, input=b"a\xffb\n" + long + b"end", capture_output=True)
    assert child.stdout == "a\ufffdb\n".encode() + long + b"end"
    assert (child.stderr, child.returncode) == (b"from a child\nstray\n", 0)


def test_sockets_serve_as_pipes_as_they_do_under_node():
    (to_child, stdin), (from_child, stdout) = socket.socketpair(), socket.socketpair()
    with to_child, stdin, from_child, stdout:
        to_child.sendall(b"hello\n")
        to_child.shutdown(socket.SHUT_WR)
        subprocess.run(COMMAND, stdin=stdin, stdout=stdout, stderr=subprocess.DEVNULL, check=True)
        assert from_child.recv(100) == b"hello\n"


def test_a_file_or_a_pipe_shared_with_standard_error_is_left_to_the_sdk():
    from_file = subprocess.run(COMMAND, stdin=subprocess.DEVNULL, capture_output=True)
    shared = subprocess.run(COMMAND, input=b"", stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    assert from_file.stdout == shared.stdout == b"left to the SDK\n"
