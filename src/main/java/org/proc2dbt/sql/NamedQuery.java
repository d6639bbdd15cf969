package org.proc2dbt.sql;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.proc2dbt.source.Name;
import org.proc2dbt.source.Origin;

/** A view, or a table of a WITH clause. */
public final class NamedQuery implements Relation {
  private final Name name;
  private final @Nullable TableId view;
  private final Origin origin;
  private final List<Column> columns;
  private Query query;

  public NamedQuery(Name name, @Nullable TableId view, Origin origin, Query query) {
    this.name = name;
    this.view = view;
    this.origin = origin;
    this.query = query;
    this.columns = query.columns();
  }

  /**
   * Makes this recursive. The whole query can only be bound once the first part has named the
   * columns.
   */
  public void complete(Query recursive) {
    query = recursive;
  }

  public @Nullable TableId view() {
    return view;
  }

  public Origin origin() {
    return origin;
  }

  public Query query() {
    return query;
  }

  @Override
  public Name name() {
    return name;
  }

  @Override
  public List<Column> columns() {
    return columns;
  }
}
