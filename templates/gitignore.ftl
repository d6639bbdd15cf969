target/
logs/
dbt_packages/
.user.yml
*.duckdb
*.duckdb.wal
