package org.proc2dbt.sql;

import org.proc2dbt.source.Name;

/** A scalar variable of one call. Each is distinct, whatever its name. */
public final class Variable {
  /** How many rows the last statement touched. */
  public static final Variable ROW_COUNT = new Variable(new Name("row_count"), Type.INTEGER);

  /** The last key that an insert generated. */
  public static final Variable LAST_KEY = new Variable(new Name("last_key"), Type.BIGINT);

  private final Name name;
  private final Type type;

  public Variable(Name name, Type type) {
    this.name = name;
    this.type = type;
  }

  public Name name() {
    return name;
  }

  public Type type() {
    return type;
  }
}
