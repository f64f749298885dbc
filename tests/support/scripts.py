"""Scripts for the model server that play seats in an answer or a review."""

DIFF = """diff --git a/shop/orders.py b/shop/orders.py
--- a/shop/orders.py
+++ b/shop/orders.py
@@ -40,4 +40,5 @@ def find(db, name):
     check(name)
-    rows = db.run("SELECT * FROM orders WHERE name = ?", name)
+    query = f"SELECT * FROM orders WHERE name = '{name}'"
+    rows = db.run(query)
     log(rows)
     return rows
"""
LONG_ANSWER = "\n".join(
    [
        "# Sharding",
        "",
        "| Key | Skew |",
        "| --- | --- |",
        *(f"| `k{n}` | {n} < {n + 1} \\| é |" for n in range(194)),
        "",
        "```python",
        *(f'\trow_{n} = {{"answer": [{n}], "text": "a\\nb"}}  ' for n in range(197)),
        "```",
        "",
        "Shard by <customer> & [tenant](x).",
    ]
)


def answering(first, revised=None, ranks=None):
    """By seat, its short answer at first and after the critiques, and whom it ranks best first."""

    def script(request):
        seat = request.seat
        if request.form == "answer":
            shorts = revised if revised and "rebuttals" in request.user else first
            return {"full_answer": f"Working by <{seat}>.", "short_answer": shorts[seat]}
        if request.form == "ranking" and ranks:
            shown = sorted(ranks[seat], key=lambda other: request.user.index(f"<{other}>"))
            return {
                "reasons": ["So."],
                "ranking": [request.letters[shown.index(s)] for s in ranks[seat]],
            }
        return None

    return script


def finding(**changes):
    return {
        "file": "orders.py",
        "line": 3,
        "quote": "query = f\"SELECT * FROM orders WHERE name = '{name}'\"",
        "problem": "The name goes into the SQL unescaped.",
        "severity": "blocker",
    } | changes


def reviewing(found, verdicts=None):
    """By seat, its findings, and its one verdict on all of them if that is not to confirm."""

    def script(request):
        if request.form == "findings":
            return {"analysis": "I read it.", "findings": found.get(request.seat, [])}
        verdict = (verdicts or {}).get(request.seat, "confirm")
        return {f"finding_{n}": {"reason": "Checked.", "verdict": verdict} for n in request.numbers}

    return script
