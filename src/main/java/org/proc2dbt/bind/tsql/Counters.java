package org.proc2dbt.bind.tsql;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.proc2dbt.catalog.Catalog;
import org.proc2dbt.catalog.TableDefinition;
import org.proc2dbt.source.Code;
import org.proc2dbt.source.Name;
import org.proc2dbt.source.Refusal;
import org.proc2dbt.sql.KeyCounter;
import org.proc2dbt.sql.Table;
import org.proc2dbt.sql.TableId;
import org.proc2dbt.sql.Type;
import org.proc2dbt.syntax.Expression;
import org.proc2dbt.syntax.ObjectName;
import org.proc2dbt.syntax.Statement;
import org.proc2dbt.syntax.TableElement;

/** IDENTITY columns and sequences as key counters. */
final class Counters {
  private Counters() {}

  static KeyCounter identity(
      TableId table, Name column, Type type, TableElement.Counter counter, Supplier<Table> owner) {
    TableId id =
        table.isLocal()
            ? TableId.local(new Name(table.name() + " identity"), table.instance())
            : table.as(TableId.Kind.COUNTER, 0);
    return new KeyCounter(
        id, type, counter.start(), counter.step(), List.of(new KeyCounter.Filled(owner, column)));
  }

  static KeyCounter sequence(Frame frame, ObjectName name) {
    Catalog catalog = frame.session.catalog;
    TableId id = catalog.resolve(name, frame.place);
    Statement.CreateSequence definition = catalog.sequence(id);
    if (definition == null) {
      throw new Refusal(
          Code.MISSING_DDL, name.span(), "The input does not define the sequence " + id + ".");
    } else if (definition.counter() == null) {
      throw new Refusal(
          Code.UNSUPPORTED_STATEMENT,
          name.span(),
          "The sequence " + id + " cycles, or has no START WITH.");
    }
    List<KeyCounter.Filled> fills = new ArrayList<>();
    for (TableDefinition table : catalog.tables()) {
      for (TableElement.ColumnDefault filled : table.all(TableElement.ColumnDefault.class)) {
        if (filled.value() instanceof Expression.NextValue next
            && catalog.resolve(next.sequence(), table.place()).equals(id)) {
          fills.add(
              new KeyCounter.Filled(
                  () -> frame.session.shape(table.id(), name.span()).table(), filled.column()));
        }
      }
    }
    Type type =
        definition.type() == null
            ? Type.BIGINT
            : frame.type(definition.type(), Types.DECLARED_LENGTH);
    return new KeyCounter(
        id.as(TableId.Kind.COUNTER, 1),
        type,
        definition.counter().start(),
        definition.counter().step(),
        fills);
  }
}
