package org.proc2dbt.testing;

import static java.util.Objects.requireNonNullElse;

import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A random procedure over small whole numbers and nulls, written twice: as T-SQL, and as the plain
 * DuckDB statements that must leave the same rows. It shares no code with the compiler.
 */
public final class RandomProcedure {
  private static final List<String> COLUMNS = List.of("a", "b", "c");

  private final Random random;
  private final String schema;
  private final StringBuilder tsql = new StringBuilder();
  private final StringBuilder reference = new StringBuilder();
  private final List<String> writable;
  private int branches;

  /** In the reference, a statement only acts where this holds. */
  private String path = "true";

  public RandomProcedure(String schema, long seed) {
    this.random = new Random(seed);
    this.schema = schema;
    this.writable = random.nextBoolean() ? List.of("#w", "t", "t") : List.of("#w", "t", "u");
    tsql.append("CREATE TABLE #w (a int, b int, c int); DECLARE @v int = 1;\n");
    reference.append(
        "create or replace temp table w (a int, b int, c int); set variable v = 1; set variable done = false;\n");
    insert("#w");
    IntStream.range(0, 1 + random.nextInt(6)).forEach(at -> statement(0));
    insert("t");
  }

  public String source() {
    return Stream.of("t", "u", "s")
            .map(table -> "CREATE TABLE " + schema + "." + table + " (a int, b int, c int)\n")
            .collect(Collectors.joining())
        + "CREATE TABLE "
        + schema
        + ".k (a int PRIMARY KEY, b int, c int)\nGO\nCREATE PROCEDURE "
        + schema
        + ".p AS\n"
        + tsql
        + "GO\n";
  }

  /** One run on the tables of {@code <schema>_expected}. */
  public String reference() {
    return "use " + schema + "_expected;\n" + reference;
  }

  /**
   * Fills the tables in both schemas with the same rows: all of them at first, later just the
   * feeds.
   */
  public String data(boolean first) {
    StringBuilder sql = new StringBuilder();
    for (String table : first ? List.of("t", "u", "s", "k") : List.of("s", "k")) {
      String rows =
          IntStream.range(0, random.nextInt(6))
              .mapToObj(
                  at ->
                      "("
                          + (table.equals("k") ? at : constant())
                          + ", "
                          + constant()
                          + ", "
                          + constant()
                          + ")")
              .collect(Collectors.joining(", "));
      for (String place : List.of(schema, schema + "_expected")) {
        sql.append("create schema if not exists ")
            .append(place)
            .append("; create or replace table ")
            .append(place)
            .append('.')
            .append(table)
            .append(" (a int, b int, c int);");
        sql.append(
            rows.isEmpty() ? "" : "insert into " + place + "." + table + " values " + rows + ";");
      }
    }
    return sql.toString();
  }

  private void statement(int depth) {
    String target = pick(writable);
    switch (random.nextInt(depth > 1 ? 10 : 12)) {
      case 0, 1 -> insert(target);
      case 2 -> update(target);
      case 3, 4 -> joinedUpdate(target);
      case 5 -> delete(target);
      case 6 -> joinedDelete(target);
      case 7 -> merge(target);
      case 8 -> assign();
      case 9 -> emit("TRUNCATE TABLE " + target, "delete from " + target + " where " + runs());
      default -> branch(depth);
    }
  }

  private void insert(String target) {
    boolean groups = random.nextInt(4) == 0;
    String values =
        groups
            ? "x.a, SUM(x.b) % 5, COUNT(x.c)"
            : value("x") + ", " + value("x") + ", " + value("x");
    String absent =
        random.nextInt(3) == 0
            ? " AND NOT EXISTS (SELECT 1 FROM " + target + " y WHERE y.a = x.a)"
            : "";
    String select =
        "INSERT INTO "
            + target
            + " (a, b, c) SELECT "
            + (random.nextInt(5) == 0 ? "DISTINCT " : "")
            + values
            + " FROM "
            + readable()
            + " x WHERE "
            + condition("x")
            + absent;
    emit(
        select + (groups ? " GROUP BY x.a" : ""),
        select + " AND " + runs() + (groups ? " GROUP BY x.a" : ""));
  }

  private void update(String target) {
    String set = "a = " + value(target) + (random.nextBoolean() ? ", c = " + value(target) : "");
    String where = condition(target);
    counted(
        "UPDATE " + target + " SET " + set + " WHERE " + where,
        "update " + target + " set " + set + " where " + where + " and " + runs(),
        target + " where " + where);
  }

  /**
   * The new value does not depend on which match is taken: the key decides it, or the join is
   * unique.
   */
  private void joinedUpdate(String target) {
    String other = readable();
    boolean left = random.nextInt(3) == 0;
    String on =
        "y.a = x." + pick(COLUMNS) + (random.nextBoolean() ? " AND " + condition("x", "y") : "");
    String value = other.equals("k") ? value("x", "y") : "(y.a + " + value("x") + ") % 5";
    String where = random.nextBoolean() ? condition("x") : condition("x", "y");
    String join = (left ? " LEFT JOIN " : " JOIN ") + other + " y ON " + on + " WHERE " + where;
    emit(
        "UPDATE x SET b = " + value + " FROM " + target + " x" + join,
        "create or replace temp table m as select distinct x.rowid as id, "
            + value
            + " as b from "
            + target
            + " x"
            + join
            + " and "
            + runs()
            + "; update "
            + target
            + " set b = m.b from m where m.id = "
            + target
            + ".rowid");
  }

  private void delete(String target) {
    String where = condition(target);
    counted(
        "DELETE FROM " + target + " WHERE " + where,
        "delete from " + target + " where " + where + " and " + runs(),
        target + " where " + where);
  }

  private void joinedDelete(String target) {
    String on = " ON y.a = x." + pick(COLUMNS);
    String other = readable();
    String from =
        random.nextInt(4) == 0
            ? other + " y " + pick(List.of("LEFT", "RIGHT", "FULL")) + " JOIN " + target + " x" + on
            : target + " x " + pick(List.of("INNER", "LEFT")) + " JOIN " + other + " y" + on;
    String where = random.nextInt(3) == 0 ? "y.a IS NULL" : condition("x", "y");
    emit(
        "DELETE x FROM " + from + " WHERE " + where,
        "delete from "
            + target
            + " where rowid in (select x.rowid from "
            + from
            + " where "
            + where
            + ") and "
            + runs());
  }

  private void merge(String target) {
    String deleteIf = condition("x", "y");
    String updateIf = condition("x", "y");
    String value = value("x", "y");
    String insertIf = condition("y");
    String leftOver = random.nextBoolean() ? value("x") : null;
    boolean deletes = random.nextBoolean();
    // The compiler cannot see that this source is unique.
    String source = random.nextBoolean() ? "k" : "(SELECT a + 0 * a AS a, b, c FROM k)";
    emit(
        "MERGE "
            + target
            + " x USING "
            + source
            + " y ON x.a = y.a"
            + (deletes ? " WHEN MATCHED AND " + deleteIf + " THEN DELETE" : "")
            + " WHEN MATCHED AND "
            + updateIf
            + " THEN UPDATE SET c = "
            + value
            + " WHEN NOT MATCHED AND "
            + insertIf
            + " THEN INSERT VALUES (y.a, y.b, y.c)"
            + (leftOver == null
                ? ""
                : " WHEN NOT MATCHED BY SOURCE THEN UPDATE SET b = " + leftOver),
        "create or replace temp table m as select x.a, case when y.a is null then "
            + requireNonNullElse(leftOver, "x.b")
            + " else x.b end as b, case when y.a is not null and "
            + updateIf
            + " then "
            + value
            + " else x.c end as c from "
            + target
            + " x left join k y on x.a = y.a where ("
            + deletes
            + " and y.a is not null and "
            + deleteIf
            + ") is not true union all select * from k y where "
            + insertIf
            + " and not exists (from "
            + target
            + " x where x.a = y.a);"
            + "delete from "
            + target
            + " where "
            + runs()
            + "; insert into "
            + target
            + " select * from m where "
            + runs());
  }

  private void assign() {
    String table = readable();
    String where = condition("x");
    if (random.nextBoolean()) {
      emit(
          "SET @v = (SELECT MAX(b) FROM " + table + " x WHERE " + where + ")",
          setting("v", "(select max(b) from " + table + " x where " + where + ")"));
    } else {
      emit(
          "SELECT @v = b FROM " + table + " x WHERE " + where + " ORDER BY b",
          setting(
              "v",
              "(select case when count(*) = 0 then @v else max(b) end from "
                  + table
                  + " x where "
                  + where
                  + ")"));
    }
  }

  private void counted(String source, String plain, String rows) {
    if (random.nextInt(3) == 0) {
      emit(
          source + "; SET @v = @@ROWCOUNT % 5",
          "set variable n = (select count(*) % 5 from "
              + rows
              + ");"
              + plain
              + ";"
              + setting("v", "getvariable('n')"));
    } else {
      emit(source, plain);
    }
  }

  private void branch(int depth) {
    String test =
        random.nextBoolean()
            ? "@v " + pick(List.of("<", ">", "=")) + " " + random.nextInt(4)
            : "EXISTS (SELECT 1 FROM " + readable() + " x WHERE " + condition("x") + ")";
    String name = "taken" + branches++;
    String outer = path;
    tsql.append("IF ").append(test).append(" BEGIN\n");
    reference.append(plain("set variable " + name + " = (select (" + test + ") is true);\n"));
    path = outer + " and getvariable('" + name + "')";
    statement(depth + 1);
    if (depth == 0 && random.nextInt(4) == 0) {
      emit("RETURN", setting("done", "true"));
    }
    if (random.nextBoolean()) {
      tsql.append("END ELSE BEGIN\n");
      path = outer + " and not getvariable('" + name + "')";
      statement(depth + 1);
    }
    tsql.append("END\n");
    path = outer;
  }

  private String setting(String variable, String value) {
    return "set variable "
        + variable
        + " = (select case when "
        + runs()
        + " then "
        + value
        + " else getvariable('"
        + variable
        + "') end)";
  }

  private String runs() {
    return path + " and not getvariable('done')";
  }

  private void emit(String source, String plain) {
    tsql.append(source).append(";\n");
    reference.append(plain(plain)).append(";\n");
  }

  private static String plain(String sql) {
    return sql.replace("#w", "w").replace("@v", "cast(getvariable('v') as int)");
  }

  private String readable() {
    return pick(List.of("s", "s", "k", "k", "#w", "t", "u"));
  }

  private String value(String... aliases) {
    return switch (random.nextInt(7)) {
      case 0 -> String.valueOf(random.nextInt(4));
      case 1 -> "(" + column(aliases) + " + " + column(aliases) + ") % 5";
      case 2 -> "COALESCE(" + column(aliases) + ", @v)";
      default -> column(aliases);
    };
  }

  private String condition(String... aliases) {
    return switch (random.nextInt(8)) {
      case 0 -> column(aliases) + pick(List.of(" IS NULL", " IS NOT NULL"));
      case 1 ->
          "(" + condition(aliases) + pick(List.of(" OR ", " AND ")) + condition(aliases) + ")";
      case 2 -> "NOT (" + condition(aliases) + ")";
      case 3 -> "1 = 1";
      default ->
          column(aliases) + " " + pick(List.of("<>", "<=", ">", "=", ">=")) + " " + value(aliases);
    };
  }

  private String column(String... aliases) {
    return pick(List.of(aliases)) + "." + pick(COLUMNS);
  }

  private String constant() {
    return random.nextInt(5) == 0 ? "null" : String.valueOf(random.nextInt(4));
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
