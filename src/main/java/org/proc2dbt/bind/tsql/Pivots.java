package org.proc2dbt.bind.tsql;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.proc2dbt.source.Code;
import org.proc2dbt.source.Name;
import org.proc2dbt.source.Refusal;
import org.proc2dbt.source.Span;
import org.proc2dbt.sql.Alias;
import org.proc2dbt.sql.Column;
import org.proc2dbt.sql.Expr;
import org.proc2dbt.sql.Exprs;
import org.proc2dbt.sql.Fn;
import org.proc2dbt.sql.From;
import org.proc2dbt.sql.Query;
import org.proc2dbt.sql.Query.Item;
import org.proc2dbt.sql.Select;
import org.proc2dbt.sql.Type;
import org.proc2dbt.syntax.Expression;
import org.proc2dbt.syntax.ObjectName;
import org.proc2dbt.syntax.QuerySyntax;
import org.proc2dbt.syntax.TableSource;

/** PIVOT becomes conditional aggregates, and UNPIVOT a list of pairs for each row. */
record Pivots(Frame frame) {
  Query bind(TableSource.Pivot syntax, Scope outer) {
    FromBinder.Bound source = new FromBinder(frame).bind(syntax.source(), outer);
    ExpressionBinder binder = new ExpressionBinder(frame, outer.inside(source.ranges()));
    List<Item> all = binder.scope().star(new QuerySyntax.Star(null, syntax.span()));
    return syntax.unpivot()
        ? unpivot(syntax, source.from(), all, binder)
        : pivot(syntax, source.from(), all, binder);
  }

  /** It groups by every column that it does not mention. */
  private Query pivot(
      TableSource.Pivot syntax, From from, List<Item> all, ExpressionBinder binder) {
    Span span = syntax.span();
    if (!(syntax.value() instanceof Expression.Call aggregate)
        || aggregate.arguments().size() != 1
        || !(aggregate.arguments().get(0) instanceof Expression.Reference value)) {
      throw new Refusal(Code.INVALID_SQL, span, "PIVOT needs an aggregate of one column.");
    }
    List<Item> items =
        new ArrayList<>(
            all.stream()
                .filter(
                    item ->
                        !item.name().equals(value.name().last())
                            && !item.name().equals(syntax.key().last()))
                .toList());
    List<Expr> keys =
        new Comparisons(frame, span).groupKeys(items.stream().map(Item::value).toList());
    for (Name column : syntax.columns()) {
      Expression chosen =
          new Expression.Binary(
              "=",
              new Expression.Reference(syntax.key(), span),
              new Expression.Literal(Expression.Literal.Kind.NATIONAL_STRING, column.text(), span),
              span);
      Expression cell =
          new Expression.Case(null, List.of(new Expression.Arm(chosen, value)), null, span);
      items.add(
          new Item(
              column,
              binder.bind(
                  Expression.Call.of(aggregate.name().last().text(), List.of(cell), span))));
    }
    // With nothing to group by, no rows give no row.
    return Select.of(items, from)
        .grouped(
            keys,
            keys.isEmpty()
                ? Exprs.test(Fn.GREATER, Expr.Aggregate.countRows(), Exprs.number(0))
                : Exprs.TRUE);
  }

  private Query unpivot(
      TableSource.Pivot syntax, From from, List<Item> all, ExpressionBinder binder) {
    Span span = syntax.span();
    if (!(syntax.value() instanceof Expression.Reference value)) {
      throw new Refusal(Code.INVALID_SQL, span, "UNPIVOT needs a name for its values.");
    }
    Type nameType = Type.of(Type.Kind.NVARCHAR, 128, 0);
    List<List<Expr>> rows =
        syntax.columns().stream()
            .map(
                column ->
                    List.of(
                        binder.bind(
                            new Expression.Reference(new ObjectName(List.of(column), span), span)),
                        Exprs.retyped(
                            Exprs.text(
                                all.stream()
                                    .map(Item::name)
                                    .filter(column::equals)
                                    .findFirst()
                                    .orElse(column)
                                    .text()),
                            nameType)))
            .toList();
    From.Derived pairs =
        new From.Derived(
            Alias.named("pairs"),
            new Query.Values(
                List.of(value.name().last(), syntax.key().last()),
                new SetOperations(frame).aligned(rows, span)),
            true);
    List<Item> listed = pairs.alias().items(pairs.columns().stream().map(Column::orNull).toList());
    List<Item> items =
        Stream.concat(
                all.stream().filter(item -> !syntax.columns().contains(item.name())),
                listed.stream())
            .toList();
    return Select.of(items, From.Join.cross(from, pairs))
        .filtered(Exprs.test(Fn.IS_NOT_NULL, listed.get(0).value()));
  }
}
