package org.proc2dbt.flow;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.proc2dbt.flow.Output.Delta;
import org.proc2dbt.flow.Output.Strategy;
import org.proc2dbt.source.Name;
import org.proc2dbt.sql.Alias;
import org.proc2dbt.sql.Expr;
import org.proc2dbt.sql.Exprs;
import org.proc2dbt.sql.Fn;
import org.proc2dbt.sql.From;
import org.proc2dbt.sql.Select;
import org.proc2dbt.sql.Table;
import org.proc2dbt.sql.Type;

/**
 * Finds a way to write only the rows that a run changes, where that provably leaves the same table.
 */
record Deltas(Steps steps, Version version, Version.History history) {
  private static final Expr FIRST_BUILD = Exprs.call(Fn.FIRST_BUILD, Type.BOOLEAN);

  @Nullable Delta find() {
    Table table = version.table();
    if (history.updated().isEmpty()) {
      List<Version.Part> parts =
          Version.concat(
              List.of(new Version.Part(history.base(), FIRST_BUILD, false)), history.appended());
      return new Delta(
          Strategy.APPEND,
          List.of(),
          Flow.whole(Version.of(table, parts, null), steps),
          history.deletions());
    }
    Predicate<Name> stays =
        name ->
            !history.updated().contains(name) && table.storedColumns().contains(table.column(name));
    List<Name> key =
        table.uniqueOn().stream()
            .filter(
                names ->
                    names.stream()
                        .allMatch(
                            name ->
                                stays.test(name) && !requireNonNull(table.column(name)).nullable()))
            .findFirst()
            .map(List::copyOf)
            .orElse(null);
    List<Name> identifying = history.identifying().stream().filter(stays).toList();
    if (key == null && identifying.isEmpty()) {
      return null;
    }
    From.Scan rows = From.Scan.of(steps.read(version));
    Expr wanted = Exprs.or(FIRST_BUILD, version.changed(rows, false));
    if (key == null) {
      // The strategy deletes by key, so the rows that share a key with a changed one go in again.
      From.Scan changed = new From.Scan(Alias.named("changed"), rows.relation());
      Expr sameKey =
          Exprs.and(
              identifying.stream()
                  .map(name -> Exprs.test(Fn.EQUAL, changed.ref(name), rows.ref(name)))
                  .toList());
      wanted =
          Exprs.or(
              wanted, Exprs.exists(changed, Exprs.and(version.changed(changed, false), sameKey)));
    }
    Step delta =
        steps.support(
            Select.of(Steps.items(rows, table.columns()), rows).filtered(wanted),
            table.name().slug());
    return new Delta(
        key != null ? Strategy.MERGE : Strategy.REPLACE_BY_KEY,
        key != null ? key : identifying,
        delta,
        history.deletions());
  }
}
