"""Runs SQL and real dbt commands for the Java tests: one JSON request on each line, one answer each.

dbt is slow to import and keeps global state, so each request runs in a fork of this process.
"""

import datetime as dt
import gc
import json
import os
import sys
from decimal import Decimal
from typing import Any

import dbt.adapters.duckdb  # noqa: F401
import dbt.task.build  # noqa: F401
import dbt.task.retry  # noqa: F401
import duckdb
from dbt.cli.main import dbtRunner


def shown(value: Any) -> str:
    if value is None:
        return "NULL"
    if isinstance(value, bool):
        return str(int(value))
    if isinstance(value, Decimal):
        return format(value, "f")
    if isinstance(value, (dt.datetime, dt.time)) and value.microsecond:
        return str(value).rstrip("0")
    return value.hex().upper() if isinstance(value, bytes) else str(value)


def run_sql(request: dict[str, Any]) -> dict[str, Any]:
    with duckdb.connect(request["database"]) as db:
        return {"rows": [[shown(value) for value in row] for row in db.execute(request["sql"]).fetchall()]}


def run_dbt(request: dict[str, Any]) -> dict[str, Any]:
    os.chdir(request["project"])
    os.environ["PROC2DBT_DUCKDB"] = request["database"]
    result = dbtRunner().invoke([*request["dbt"], "--log-level", "none", "--log-level-file", "none"])
    nodes = getattr(result.result, "results", [])
    failures = {node.node.name: str(node.message) for node in nodes if str(node.status) in ("error", "fail")}
    if not result.success and not failures:
        failures["dbt"] = str(result.exception)
    return {"failures": failures}


def answer(line: str) -> str:
    """Waits for the fork to end, since only then has it let go of the database."""
    reading, writing = os.pipe()
    if child := os.fork():
        os.close(writing)
        with os.fdopen(reading) as pipe:
            text = pipe.read()
        os.waitpid(child, 0)
        return text or json.dumps({"error": "the request crashed"})
    try:
        request = json.loads(line)
        result = run_dbt(request) if "dbt" in request else run_sql(request)
    except Exception as error:
        result = {"error": str(error)}
    with os.fdopen(writing, "w") as pipe:
        json.dump(result, pipe)
    os._exit(0)


def main() -> None:
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    gc.disable()
    for line in sys.stdin:
        print(answer(line), file=answers, flush=True)


if __name__ == "__main__":
    main()
