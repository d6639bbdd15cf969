package org.proc2dbt;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.proc2dbt.cli.Main;
import org.proc2dbt.source.Limits;
import org.proc2dbt.testing.Migration;

/** Reading files as people save them, and writing a project without harm. */
class FilesTest {
  private static final String SQL =
      "CREATE TABLE t (name nvarchar(9))\nGO\nCREATE PROC p AS\n-- Größe\nSELECT name FROM t WHERE name = N'Zoë'\nGO\n";

  private static Map<String, String> converted(Path folder, byte[] bytes, String... options) {
    Migration migration = new Migration(folder).write("input/source.sql", bytes);
    Migration.Result result = migration.convert(options);
    assertEquals(0, result.exit(), result.err());
    return migration.files();
  }

  @Test
  void encodingsAndLineEndsMakeNoDifference(@TempDir Path folder) {
    Map<String, String> clean = converted(folder.resolve("clean"), SQL.getBytes(UTF_8));

    assertEquals(
        clean,
        converted(folder.resolve("bom"), ("\uFEFF" + SQL.replace("\n", "\r\n")).getBytes(UTF_8)));
    assertEquals(
        clean,
        converted(folder.resolve("le"), ("\uFEFF" + SQL).getBytes(StandardCharsets.UTF_16LE)));
    assertEquals(
        clean,
        converted(
            folder.resolve("be"),
            ("\uFEFF" + SQL.replace('\n', '\r')).getBytes(StandardCharsets.UTF_16BE)));
    assertEquals(
        clean,
        converted(
            folder.resolve("ansi"),
            SQL.getBytes(StandardCharsets.ISO_8859_1),
            "--encoding",
            "windows-1252"));
  }

  @Test
  void fileThatDoesNotDecodeIsNamedAndTheRestConverts(@TempDir Path folder) {
    Migration migration =
        new Migration(folder)
            .source(SQL)
            .write(
                "input/old.sql",
                "CREATE PROC q AS SELECT 'é'".getBytes(StandardCharsets.ISO_8859_1));
    Migration.Result result = migration.convert();

    assertEquals(1, result.exit());
    assertTrue(
        result.err().contains("old.sql") && result.err().contains("--encoding"), result.err());
    assertEquals("converted", migration.status("dbo.p"));
  }

  @Test
  void orderLocaleAndThreadsMakeNoDifference(@TempDir Path folder) throws Exception {
    List<String> inputs = List.of("samples/orders/sql", "samples/customers/sql");
    Migration here = new Migration(folder.resolve("here"));
    Migration there = new Migration(folder.resolve("there"));
    assertEquals(
        0,
        Migration.run("convert", inputs.get(0), inputs.get(1), "--out", here.project().toString())
            .exit());

    Process process =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Duser.language=tr",
                "-Duser.country=TR",
                "-Dfile.encoding=ISO-8859-9",
                "-XX:ActiveProcessorCount=7",
                "-cp",
                System.getProperty("java.class.path"),
                Main.class.getName(),
                "convert",
                inputs.get(1),
                inputs.get(0),
                "--out",
                there.project().toString())
            .redirectErrorStream(true)
            .redirectOutput(folder.resolve("output.txt").toFile())
            .start();

    assertEquals(0, process.waitFor());
    assertEquals(here.files(), there.files());
  }

  @Test
  void editedAndForeignFilesAreNeverOverwritten(@TempDir Path folder) {
    Migration foreign =
        new Migration(folder.resolve("foreign"))
            .source(SQL)
            .write("project/dbt_project.yml", "mine".getBytes(UTF_8));
    assertEquals(2, foreign.convert().exit());
    assertEquals(Map.of("dbt_project.yml", "mine"), foreign.files());

    Migration edited = new Migration(folder.resolve("edited")).source(SQL);
    edited.convert();
    edited.write("project/" + edited.pathOf("p"), "select 1".getBytes(UTF_8));
    Map<String, String> before = edited.files();
    assertEquals(2, edited.source(SQL.replace("Zoë", "Ann")).convert().exit());
    assertEquals(before, edited.files());
  }

  @Test
  void staleModelsGoAndUsersFilesStay(@TempDir Path folder) {
    Migration migration = new Migration(folder).source(SQL);
    migration.convert();
    String old = migration.pathOf("p");
    migration.write("project/models/mine.sql", "select 1".getBytes(UTF_8));
    assertEquals(0, migration.command("check").exit());

    migration.source(SQL.replace("PROC p", "PROC q"));
    assertEquals(1, migration.command("check").exit());
    assertTrue(migration.files().containsKey(old));
    assertEquals(0, migration.convert().exit());
    assertFalse(migration.files().containsKey(old));
    assertEquals("select 1", migration.model("mine"));
  }

  @Test
  void usersTextStaysText(@TempDir Path folder) {
    String odd = "{{ x }} {% if %} {# */ \\ \" $$ : #";
    Migration migration =
        Migration.of(
            folder,
            """
            CREATE TABLE [../a b] ([x: y] varchar(99))
            GO
            -- ODD
            CREATE PROC [../../p] @given varchar(99) = 'ODD' AS
            -- ODD
            SELECT [x: y], 'ODD' AS [c"d], @given AS given FROM [../a b] WHERE [x: y] <> 'ODD'
            """
                .replace("ODD", odd));

    migration
        .load("dbo.\"../a b\"", "('v')")
        .build()
        .assertRows("dbo.../../p", "v|" + odd + "|" + odd);
    migration
        .build("--vars", "{______p__given: \"it's\"}")
        .assertRows("dbo.../../p", "v|" + odd + "|it's");
  }

  @Test
  void nestingPastTheLimitIsRefused(@TempDir Path folder) {
    int depth = Limits.NESTING + 1;
    Migration.Result result =
        new Migration(folder)
            .source(SQL + "CREATE PROC deep AS SELECT " + "(".repeat(depth) + 1 + ")".repeat(depth))
            .convert();

    assertEquals(1, result.exit());
    assertTrue(result.err().contains("too-large"), result.err());
  }
}
