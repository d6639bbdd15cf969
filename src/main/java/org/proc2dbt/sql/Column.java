package org.proc2dbt.sql;

import java.util.List;
import org.proc2dbt.source.Name;

/**
 * A column of a relation. It is {@code settled} when a warehouse is sure to give it this very type,
 * as it is for a table's column and is not for a sum.
 */
public record Column(Name name, Type type, boolean nullable, boolean settled) {
  public Column orNull() {
    return nullable ? this : new Column(name, type, true, settled);
  }

  public Column notNull() {
    return new Column(name, type, false, settled);
  }

  public Column named(Name newName) {
    return new Column(newName, type, nullable, settled);
  }

  /** The wanted name, or one like it, that none of the columns has. */
  public static Name unused(String wanted, List<Column> columns) {
    Name name = new Name(wanted);
    return columns.stream().anyMatch(column -> column.name.equals(name))
        ? unused(wanted + "_", columns)
        : name;
  }
}
