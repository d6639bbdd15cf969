package org.proc2dbt.bind.tsql;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.proc2dbt.bind.tsql.Scope.Range;
import org.proc2dbt.catalog.Routine;
import org.proc2dbt.source.Code;
import org.proc2dbt.source.Name;
import org.proc2dbt.source.Refusal;
import org.proc2dbt.sql.Alias;
import org.proc2dbt.sql.Expr;
import org.proc2dbt.sql.Exprs;
import org.proc2dbt.sql.From;
import org.proc2dbt.sql.NamedQuery;
import org.proc2dbt.sql.Query;
import org.proc2dbt.sql.Relation;
import org.proc2dbt.sql.Table;
import org.proc2dbt.sql.TableId;
import org.proc2dbt.sql.Trees;
import org.proc2dbt.syntax.ObjectName;
import org.proc2dbt.syntax.TableSource;

/** Binds a FROM clause. */
record FromBinder(Frame frame) {
  record Bound(From from, List<Range> ranges) {
    static Bound of(Name name, @Nullable Name schema, From.Leaf leaf) {
      return new Bound(leaf, List.of(Range.of(name, schema, leaf)));
    }

    static Bound derived(Name alias, Query query) {
      return of(alias, null, new From.Derived(new Alias(alias, true), query, false));
    }

    Bound join(From.Join.Kind kind, Bound right, Expr on) {
      return new Bound(
          new From.Join(kind, from, right.from, on),
          Stream.concat(ranges.stream(), right.ranges.stream()).toList());
    }
  }

  Bound bind(TableSource syntax, Scope outer) {
    if (syntax instanceof TableSource.Named it) {
      Relation relation = relation(it.name(), outer);
      Name exposed = requireNonNullElse(it.alias(), it.name().last());
      Name schema =
          it.alias() == null && relation instanceof Table table && !table.id().isLocal()
              ? table.id().schema()
              : null;
      return Bound.of(
          exposed, schema, new From.Scan(new Alias(exposed, it.alias() != null), relation));
    } else if (syntax instanceof TableSource.Join it) {
      return join(it, outer);
    } else if (syntax instanceof TableSource.Derived it) {
      return Bound.derived(
          it.alias(), new QueryBinder(frame).renamed(it.query(), it.columns(), outer));
    } else if (syntax instanceof TableSource.TableFunction it) {
      Query rows = new TableFunctions(new ExpressionBinder(frame, outer)).bind(it);
      return Bound.derived(
          requireNonNullElse(it.alias(), it.name().last()),
          QueryBinder.renamed(rows, it.columns(), it.span()));
    } else if (syntax instanceof TableSource.Changes it
        && outer.commonTables().containsKey(it.alias())) {
      return Bound.derived(
          it.alias(), requireNonNull(outer.commonTables().get(it.alias())).query());
    }
    String what =
        syntax instanceof TableSource.Other it
            ? it.description()
            : syntax instanceof TableSource.Pivot
                ? "PIVOT or UNPIVOT"
                : syntax instanceof TableSource.AsOf
                    ? "FOR SYSTEM_TIME"
                    : "A nested statement outside INSERT";
    throw new Refusal(Code.UNSUPPORTED_QUERY, syntax.span(), what + " is not supported.");
  }

  Relation relation(ObjectName name, Scope scope) {
    NamedQuery common = name.isSimple() ? scope.commonTables().get(name.last()) : null;
    if (common != null) {
      return common;
    }
    Session session = frame.session;
    TableId id = frame.resolve(name);
    Routine view = session.catalog.routine(id, Routine.Kind.VIEW);
    if (view != null) {
      return session.binder.view(view, session);
    } else if (ServerObjects.isCatalogView(name)) {
      throw new Refusal(Code.SERVER_STATE, name.span(), name + " describes the server.");
    } else if (session.logs.contains(id)) {
      throw new Refusal(Code.READS_LOG, name.span(), "This reads " + id + ".");
    }
    return session.shape(id, name.span()).table();
  }

  private Bound join(TableSource.Join syntax, Scope outer) {
    Bound left = bind(syntax.left(), outer);
    boolean applies =
        syntax.kind() == TableSource.Join.Kind.CROSS_APPLY
            || syntax.kind() == TableSource.Join.Kind.OUTER_APPLY;
    Bound right = bind(syntax.right(), applies ? outer.inside(left.ranges) : outer);
    if (applies && right.from instanceof From.Derived derived) {
      boolean lateral =
          Trees.columnsRead(derived.query()).keySet().stream()
              .anyMatch(left.from.aliases()::contains);
      right = new Bound(new From.Derived(derived.alias(), derived.query(), lateral), right.ranges);
    }
    From.Join.Kind kind =
        switch (syntax.kind()) {
          case INNER, CROSS, CROSS_APPLY -> From.Join.Kind.INNER;
          case LEFT, OUTER_APPLY -> From.Join.Kind.LEFT;
          case RIGHT -> From.Join.Kind.RIGHT;
          case FULL -> From.Join.Kind.FULL;
        };
    Scope both = outer.inside(left.join(kind, right, Exprs.TRUE).ranges);
    return left.join(kind, right, new ExpressionBinder(frame, both).condition(syntax.on()));
  }
}
