package org.proc2dbt;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.proc2dbt.testing.Migration;

/**
 * Evaluates each line of {@code expressions.txt} on real dbt and DuckDB. The expected values follow
 * SQL Server's manual; none was taken from our own output.
 */
class ExpressionTest {
  private static final String TABLE =
      """
      CREATE TABLE dbo.v (
        seven int, two int, zero int, nothing int, minus int, big bigint, tiny tinyint, flag bit,
        price decimal(10,3), cash money, ratio float, word varchar(10), padded varchar(10), wide nvarchar(10),
        fixed char(4), blank varchar(5), no_text varchar(5), digits varchar(10),
        day date, moment datetime, precise datetime2(6), clock time(3), id uniqueidentifier)
      GO
      """;

  private static final String ROW =
      """
      create schema dbo;
      create table dbo.v as select 7 seven, 2 two, 0 zero, null::int nothing, -7 minus, 3000000000 big,
        200::utinyint tiny, true flag, 2.675::decimal(10, 3) price, 1234.5678::decimal(19, 4) cash, 0.1::double ratio,
        'Hello' word, 'ab  ' padded, 'Zoë ' wide, 'x' fixed, '' blank, null::varchar no_text, ' 42 ' digits,
        date '2024-01-31' as day, timestamp '2024-03-10 15:04:05.997' moment,
        timestamp '2023-12-31 23:59:59.999999' precise, time '07:08:09.250' clock,
        '6f9619ff-8b86-d011-b42d-00c04fc964ff' id
      """;

  private static Map<String, String> cases(boolean failing) throws IOException {
    Map<String, String> cases = new LinkedHashMap<>();
    for (String line : Files.readAllLines(Path.of("src/test/resources/expressions.txt"))) {
      String[] parts = line.split(" => ", -1);
      if (parts.length == 2 && parts[1].startsWith("!") == failing) {
        cases.put(parts[0].strip(), parts[1].replaceAll("^!|^\"|\"$", ""));
      }
    }
    return cases;
  }

  private static Migration converted(Path folder, String procedures) {
    Migration migration = new Migration(folder).source(TABLE + procedures);
    Migration.Result result = migration.convert();
    assertEquals(0, result.exit(), result.err());
    migration.sql(ROW);
    return migration;
  }

  @Test
  void valuesAreSqlServers(@TempDir Path folder) throws IOException {
    Map<String, String> cases = cases(false);
    Migration migration =
        converted(
            folder,
            "CREATE PROCEDURE dbo.p AS SELECT\n"
                + String.join(",\n", cases.keySet())
                + "\nFROM dbo.v");
    Iterator<String> values =
        List.of(migration.build().rows("dbo.p").get(0).split("\\|", -1)).iterator();
    List<String> wrong = new ArrayList<>();
    cases.forEach(
        (expression, expected) -> {
          String actual = values.next();
          if (!actual.equals(expected)) {
            wrong.add(expression + " gave \"" + actual + "\", not \"" + expected + "\"");
          }
        });
    assertEquals("", String.join("\n", wrong));
  }

  @Test
  void errorsAreSqlServers(@TempDir Path folder) throws IOException {
    List<Map.Entry<String, String>> cases = List.copyOf(cases(true).entrySet());
    Migration migration =
        converted(
            folder,
            IntStream.range(0, cases.size())
                .mapToObj(
                    at ->
                        "CREATE PROCEDURE dbo.p"
                            + at
                            + " AS SELECT "
                            + cases.get(at).getKey()
                            + " FROM dbo.v\nGO\n")
                .collect(Collectors.joining()));
    assertEquals(Map.of(), migration.dbt("run", "--empty"));
    Map<String, String> failures = migration.dbt("build");
    for (int at = 0; at < cases.size(); at++) {
      String message = failures.getOrDefault("p" + at, "it passed");
      assertTrue(
          message.contains(cases.get(at).getValue()), cases.get(at).getKey() + ": " + message);
    }
  }
}
