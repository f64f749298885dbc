import json

from support.command_line import finish
from support.state_files import save, thread


def test_an_import_is_reported_and_marked_everywhere(moothall, tmp_path):
    folder, state = tmp_path / "debates", thread(status="synthesis", synthesis="Lend.")
    state["turns"][1]["content"] = "Edited."
    save(folder, state)
    (folder / "\x1b[2J.json").write_text("{")
    printed = moothall("import", str(folder), expect=2).stdout
    assert "ALTERED: turn 1" in printed
    assert "1 imported, 0 unchanged, 1 left out" in printed
    assert "\x1b" not in printed
    assert "(imported)" in moothall("list").stdout
    for command in (["show"], *(["export", "--format", f] for f in ("markdown", "artifact"))):
        assert "debate-hall-mcp" in moothall(*command, "d").stdout
    moothall("import", str(tmp_path / "missing"), expect=2)


def test_four_processes_import_each_file_once(moothall, tmp_path):
    folder, ids = tmp_path / "debates", [f"t{number:02}" for number in range(40)]
    for thread_id in ids:
        save(folder, thread(thread_id=thread_id))
    processes = [moothall.start("import", str(folder), "--json") for _ in range(4)]
    files = [file for p in processes for file in json.loads(finish(p).stdout)["files"]]
    assert sorted(file["id"] for file in files if file["result"] == "imported") == ids
    assert moothall.json("verify")["debates"] == len(ids)
