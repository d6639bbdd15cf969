package org.proc2dbt.catalog;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.proc2dbt.source.Name;
import org.proc2dbt.syntax.ObjectName;
import org.proc2dbt.syntax.QuerySyntax;
import org.proc2dbt.syntax.Statement;
import org.proc2dbt.syntax.TableSource;
import org.proc2dbt.syntax.Walk;

/** One place where a statement names a table. */
record TableUse(ObjectName name, boolean written) {
  /** Aliases and common tables are among them, and name no table. */
  static List<TableUse> in(Object syntax) {
    List<TableUse> uses = new ArrayList<>();
    Walk.each(
        syntax,
        node -> {
          if (node instanceof TableSource.Named it) {
            uses.add(new TableUse(it.name(), false));
          } else if (node instanceof Statement.Change it) {
            ObjectName target = it.head().target();
            Object from =
                it instanceof Statement.Update update
                    ? update.from()
                    : it instanceof Statement.Delete delete ? delete.from() : null;
            uses.add(
                new TableUse(
                    Walk.find(from, TableSource.Named.class).stream()
                        .filter(table -> target.isSimple() && target.last().equals(table.alias()))
                        .map(TableSource.Named::name)
                        .findFirst()
                        .orElse(target),
                    true));
          } else if (node instanceof Statement.Truncate it) {
            uses.add(new TableUse(it.table(), true));
          } else if (node instanceof Statement.Output it && it.into() != null) {
            uses.add(new TableUse(it.into(), true));
          } else if (node instanceof QuerySyntax.Select it && it.into() != null) {
            uses.add(new TableUse(it.into(), true));
          }
        });
    return uses;
  }

  /** The target and the first source of each INSERT that copies between two tables of one name. */
  static List<ObjectName> namesakesCopiedBy(Statement statement) {
    List<ObjectName> names = new ArrayList<>();
    Walk.statements(
        statement instanceof Statement.Procedure procedure ? procedure.body() : statement,
        each -> {
          QuerySyntax.Select first =
              each instanceof Statement.Insert insert ? insert.rows().firstSelect() : null;
          TableSource source =
              each instanceof Statement.Merge merge
                  ? merge.source()
                  : first == null ? null : first.from();
          if (each instanceof Statement.Change change
              && source instanceof TableSource.Named named
              && named.name().last().equals(change.head().target().last())
              && !Objects.equals(named.name().partFromEnd(2), change.head().target().partFromEnd(2))
              && (named.name().partFromEnd(2) == null
                  || change.head().target().partFromEnd(2) == null)
              && requireNonNullElse(named.name().partFromEnd(1), new Name("dbo"))
                  .equals(
                      requireNonNullElse(change.head().target().partFromEnd(1), new Name("dbo")))) {
            names.addAll(List.of(named.name(), change.head().target()));
          }
        });
    return names;
  }

  /** The database of a three-part name. */
  static @Nullable Name databaseOf(ObjectName name) {
    return name.parts().size() == 3 ? name.partFromEnd(2) : null;
  }
}
