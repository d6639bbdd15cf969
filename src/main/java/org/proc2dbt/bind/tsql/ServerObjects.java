package org.proc2dbt.bind.tsql;

import java.util.List;
import java.util.Set;
import org.proc2dbt.source.Name;
import org.proc2dbt.syntax.ObjectName;
import org.proc2dbt.syntax.Statement;

/** What is known of SQL Server's own views, procedures and administrative statements. */
final class ServerObjects {
  private static final Set<String> OLD_CATALOG_VIEWS =
      Set.of(
          "sysobjects",
          "syscolumns",
          "sysindexes",
          "systypes",
          "sysdatabases",
          "sysprocesses",
          "sysconstraints");

  private static final Set<String> HARMLESS_PROCEDURES =
      Set.of(
          "sp_send_dbmail",
          "xp_sendmail",
          "xp_logevent",
          "sp_notify_operator",
          "sp_addextendedproperty",
          "sp_updateextendedproperty",
          "sp_dropextendedproperty",
          "sp_updatestats",
          "sp_createstats",
          "sp_autostats",
          "sp_recompile",
          "sp_refreshview",
          "sp_refreshsqlmodule",
          "sp_getapplock",
          "sp_releaseapplock",
          "sp_addrolemember",
          "sp_droprolemember");

  /** Objects whose creation or removal changes no table's rows. */
  private static final Set<String> HARMLESS_OBJECTS =
      Set.of(
          "index",
          "clustered",
          "nonclustered",
          "columnstore",
          "spatial",
          "xml",
          "primary",
          "fulltext",
          "statistics",
          "schema",
          "user",
          "login",
          "role",
          "authorization",
          "database",
          "view",
          "proc",
          "procedure",
          "function",
          "type");

  private static final Set<String> HARMLESS_STATEMENTS =
      Set.of("grant", "deny", "revoke", "waitfor", "checkpoint", "reconfigure", "revert", "backup");

  private ServerObjects() {}

  static boolean isCatalogView(ObjectName name) {
    Name schema = name.partFromEnd(1);
    return (schema != null && (schema.is("sys") || schema.is("information_schema")))
        || OLD_CATALOG_VIEWS.contains(name.last().folded());
  }

  static boolean isHarmless(ObjectName procedure) {
    return HARMLESS_PROCEDURES.contains(procedure.last().folded());
  }

  static boolean isHarmless(Statement.Other statement) {
    List<String> words = statement.words();
    String second = words.size() > 1 ? words.get(1) : "";
    return switch (words.get(0)) {
      case "create", "drop" -> HARMLESS_OBJECTS.contains(second);
      case "alter" ->
          second.equals("table")
              ? Set.of("rebuild", "set", "alter").contains(words.get(2))
              : HARMLESS_OBJECTS.contains(second) && !words.contains("transfer");
      case "update" -> second.equals("statistics");
      case "exec", "execute" -> second.equals("as");
      case "dbcc" -> !second.equals("checkident");
      default -> HARMLESS_STATEMENTS.contains(words.get(0));
    };
  }
}
