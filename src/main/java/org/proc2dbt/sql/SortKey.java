package org.proc2dbt.sql;

import java.util.List;
import java.util.function.UnaryOperator;

/** One key of an ORDER BY. */
public record SortKey(Expr value, boolean descending, boolean nullsFirst) {
  public SortKey reversed() {
    return new SortKey(value, !descending, !nullsFirst);
  }

  public static List<Expr> values(List<SortKey> keys) {
    return keys.stream().map(SortKey::value).toList();
  }

  /** A key that becomes a constant orders nothing, and is dropped. */
  public static List<SortKey> map(List<SortKey> keys, UnaryOperator<Expr> rewrite) {
    return keys.isEmpty()
        ? keys
        : keys.stream()
            .map(key -> new SortKey(rewrite.apply(key.value), key.descending, key.nullsFirst))
            .filter(key -> !(key.value instanceof Expr.Literal))
            .toList();
  }
}
