"""Builds a converted sample once for each of its days of data, and prints the tables that it leaves."""

import json
import os
import subprocess
import sys
from pathlib import Path

import duckdb


def main(sample: Path, project: Path) -> None:
    database = project / "warehouse.duckdb"
    database.unlink(missing_ok=True)
    for day in sorted((sample / "data").glob("*.sql")):
        with duckdb.connect(database) as db:
            db.execute(day.read_text(encoding="utf-8"))
        subprocess.run(["dbt", "build"], cwd=project, env={**os.environ, "PROC2DBT_DUCKDB": str(database)}, check=True)
    manifest = json.loads((project / "target" / "manifest.json").read_text(encoding="utf-8"))
    with duckdb.connect(database) as db:
        for node in manifest["nodes"].values():
            if legacy := node["config"].get("meta", {}).get("legacy_relation"):
                print(f"\n{legacy}, from {node['original_file_path']}")
                db.sql(f"from {node['relation_name']} order by all").show()


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve())
