package org.proc2dbt.catalog;

import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.proc2dbt.source.Name;

/** Where a statement runs, which decides what its short names mean. */
public record Place(@Nullable Name database, Name schema, Map<String, String> options) {
  public Place inSchema(Name other) {
    return new Place(database, other, options);
  }
}
