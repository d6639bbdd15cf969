package org.proc2dbt.parse.tsql;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.dataformat.csv.CsvFactory;
import com.fasterxml.jackson.dataformat.csv.CsvParser;
import com.fasterxml.jackson.dataformat.csv.CsvSchema;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.proc2dbt.source.Name;
import org.proc2dbt.source.SourceFile;
import org.proc2dbt.source.Span;
import org.proc2dbt.source.UsageException;
import org.proc2dbt.syntax.ParsedFile;
import org.proc2dbt.syntax.Statement;

/** The query that lists tables' columns on SQL Server, and the reader of its CSV. */
public final class CatalogExport {
  public static final String QUERY_PATH = "migration/catalog_query.sql";

  private static final List<String> FIELDS =
      List.of(
          "table_catalog",
          "table_schema",
          "table_name",
          "column_name",
          "data_type",
          "is_nullable",
          "column_default",
          "computed",
          "identity_seed",
          "identity_step",
          "collation_name",
          "primary_key");

  private CatalogExport() {}

  public static String query(List<String> tableNames) {
    String names =
        tableNames.stream()
            .distinct()
            .sorted()
            .map(name -> "    N'" + name.replace("'", "''") + "'")
            .collect(Collectors.joining(",\n"));
    return """
        -- Run this in each legacy database, save the rows as one CSV file, and pass it with --catalog.

        SELECT
            DB_NAME() AS table_catalog,
            SCHEMA_NAME(o.schema_id) AS table_schema,
            o.name AS table_name,
            c.name AS column_name,
            CONCAT(t.name, CASE
                WHEN t.name LIKE '%char' OR t.name LIKE '%binary' THEN CONCAT('(',
                    IIF(c.max_length < 0, 'max', CAST(c.max_length / IIF(t.name LIKE 'n%', 2, 1) AS varchar(10))), ')')
                WHEN t.name IN ('decimal', 'numeric') THEN CONCAT('(', c.precision, ',', c.scale, ')')
                WHEN t.name IN ('datetime2', 'time') THEN CONCAT('(', c.scale, ')')
            END) AS data_type,
            IIF(c.is_nullable = 1, 'YES', 'NO') AS is_nullable,
            OBJECT_DEFINITION(c.default_object_id) AS column_default,
            f.definition AS computed,
            CAST(i.seed_value AS bigint) AS identity_seed,
            CAST(i.increment_value AS bigint) AS identity_step,
            c.collation_name,
            (SELECT k.key_ordinal
             FROM sys.indexes AS x
             INNER JOIN sys.index_columns AS k ON k.object_id = x.object_id AND k.index_id = x.index_id
             WHERE x.object_id = o.object_id AND x.is_primary_key = 1 AND k.column_id = c.column_id) AS primary_key
        FROM sys.objects AS o
        INNER JOIN sys.columns AS c ON c.object_id = o.object_id
        INNER JOIN sys.types AS t ON t.user_type_id = IIF(c.system_type_id = 240, c.user_type_id, c.system_type_id)
        LEFT JOIN sys.computed_columns AS f ON f.object_id = c.object_id AND f.column_id = c.column_id
        LEFT JOIN sys.identity_columns AS i ON i.object_id = c.object_id AND i.column_id = c.column_id
        WHERE o.type IN ('U', 'V') AND o.name IN (
        """
        + names
        + "\n)\nORDER BY table_schema, table_name, c.column_id;\n";
  }

  /**
   * Each table becomes the CREATE TABLE that its rows describe. Errors in it point at its first
   * row.
   */
  public static ParsedFile read(SourceFile csv, Predicate<Name> isHome) {
    Map<String, List<Map<String, String>>> tables = new LinkedHashMap<>();
    Map<String, Span> places = new HashMap<>();
    Map<Name, Boolean> home = new HashMap<>();
    rows(
        csv,
        (row, place) -> {
          Name database = new Name(row.getOrDefault("table_catalog", ""));
          String name =
              (database.text().isEmpty() || home.computeIfAbsent(database, isHome::test)
                      ? ""
                      : bracketed(database.text()) + ".")
                  + bracketed(row.getOrDefault("table_schema", "dbo"))
                  + "."
                  + bracketed(row.getOrDefault("table_name", ""));
          tables.computeIfAbsent(name, key -> new ArrayList<>()).add(row);
          places.putIfAbsent(name, place);
        });
    List<Statement> statements = new ArrayList<>();
    tables.forEach(
        (name, columns) -> {
          String key =
              columns.stream()
                  .filter(row -> row.containsKey("primary_key"))
                  .map(row -> bracketed(row.getOrDefault("column_name", "")))
                  .collect(Collectors.joining(", "));
          String ddl =
              "CREATE TABLE "
                  + name
                  + " ("
                  + columns.stream().map(CatalogExport::column).collect(Collectors.joining(", "))
                  + (key.isEmpty() ? "" : ", PRIMARY KEY (" + key + ")")
                  + ")";
          statements.addAll(
              TSqlReader.read(SourceFile.embedded(ddl, requireNonNull(places.get(name))))
                  .statements()
                  .subList(0, 1));
        });
    return new ParsedFile(csv, statements);
  }

  private static String column(Map<String, String> row) {
    BiFunction<String, String, String> part =
        (field, keyword) -> row.containsKey(field) ? keyword + row.get(field) : "";
    String name = bracketed(row.getOrDefault("column_name", ""));
    if (row.containsKey("computed")) {
      return name + part.apply("computed", " AS ");
    }
    String identity =
        row.containsKey("identity_seed")
            ? " IDENTITY("
                + row.get("identity_seed")
                + ", "
                + row.getOrDefault("identity_step", "1")
                + ")"
            : "";
    return name
        + part.apply("data_type", " ")
        + part.apply("collation_name", " COLLATE ")
        + identity
        + (row.getOrDefault("is_nullable", "").equalsIgnoreCase("no") ? " NOT NULL" : " NULL")
        + part.apply("column_default", " DEFAULT ");
  }

  private static String bracketed(String name) {
    return "[" + name.replace("]", "]]") + "]";
  }

  /** SSMS leaves the header out by default and writes NULL; Excel may use semicolons. */
  private static void rows(SourceFile csv, BiConsumer<Map<String, String>, Span> visitor) {
    char separator =
        csv.text()
            .chars()
            .filter(each -> each == ',' || each == ';' || each == '\t')
            .mapToObj(each -> (char) each)
            .findFirst()
            .orElse(',');
    List<String> fields = FIELDS;
    try (CsvParser parser =
        new CsvFactory().enable(CsvParser.Feature.SKIP_EMPTY_LINES).createParser(csv.text())) {
      parser.setSchema(CsvSchema.emptySchema().withColumnSeparator(separator));
      while (parser.nextToken() == JsonToken.START_ARRAY) {
        Span place = csv.line(parser.currentLocation().getLineNr());
        List<String> values = values(parser);
        List<String> lower = values.stream().map(value -> value.toLowerCase(Locale.ROOT)).toList();
        if (lower.containsAll(List.of("table_name", "column_name", "data_type"))) {
          fields = lower;
        } else if (values.size() != fields.size()
            || !FIELDS.containsAll(fields.stream().filter(field -> !field.isEmpty()).toList())) {
          throw new UsageException(
              place.place()
                  + ": expected the "
                  + FIELDS.size()
                  + " columns of "
                  + QUERY_PATH
                  + ". A value that holds the separator must be in quotes.");
        } else if (values.stream().anyMatch(value -> !value.isEmpty())) {
          Map<String, String> row = new HashMap<>();
          for (int at = 0; at < values.size(); at++) {
            if (!values.get(at).isEmpty() && !values.get(at).equals("NULL")) {
              row.put(fields.get(at), values.get(at));
            }
          }
          visitor.accept(row, place);
        }
      }
    } catch (IOException e) {
      throw new UsageException(csv.path() + " is not valid CSV", e);
    }
  }

  private static List<String> values(JsonParser parser) throws IOException {
    List<String> values = new ArrayList<>();
    while (parser.nextToken().isScalarValue()) {
      values.add(parser.getText().strip());
    }
    return values;
  }
}
