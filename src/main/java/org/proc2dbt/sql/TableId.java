package org.proc2dbt.sql;

import java.util.Locale;
import org.jspecify.annotations.Nullable;
import org.proc2dbt.source.Name;

/**
 * Which table is meant. A permanent one has a schema, and a database unless it lies in the home
 * one. Each creation of a local table is an instance of its own.
 */
public record TableId(Kind kind, @Nullable Name database, Name schema, Name name, int instance)
    implements Comparable<TableId> {
  /** How long the rows last. */
  public enum Kind {
    PERMANENT,
    /** The rows that a procedure returns. The instance counts its result sets from 1. */
    RESULT,
    /** The highest key that an IDENTITY or a sequence has handed out. */
    COUNTER,
    LOCAL
  }

  public static TableId permanent(@Nullable Name database, Name schema, Name name) {
    return new TableId(Kind.PERMANENT, database, schema, name, 0);
  }

  public static TableId local(Name name, int instance) {
    return new TableId(Kind.LOCAL, null, new Name(""), name, instance);
  }

  public TableId as(Kind otherKind, int otherInstance) {
    return new TableId(otherKind, database, schema, name, otherInstance);
  }

  public boolean isLocal() {
    return kind == Kind.LOCAL;
  }

  @Override
  public int compareTo(TableId other) {
    int order =
        toString().toLowerCase(Locale.ROOT).compareTo(other.toString().toLowerCase(Locale.ROOT));
    order = order != 0 ? order : kind.compareTo(other.kind);
    return order != 0 ? order : Integer.compare(instance, other.instance);
  }

  @Override
  public String toString() {
    if (isLocal()) {
      return name.text();
    }
    return (database == null ? "" : database + ".")
        + schema
        + "."
        + name
        + (kind == Kind.RESULT && instance > 1 ? "#" + instance : "");
  }
}
