package org.proc2dbt.bind.tsql;

import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.proc2dbt.catalog.Catalog;
import org.proc2dbt.catalog.Routine;
import org.proc2dbt.source.Code;
import org.proc2dbt.source.Name;
import org.proc2dbt.source.Refusal;
import org.proc2dbt.sql.TableId;
import org.proc2dbt.syntax.Expression;
import org.proc2dbt.syntax.ObjectName;

/**
 * Answers {@code OBJECT_ID(...) IS NULL} and {@code COL_LENGTH(...) IS NULL} from what is defined.
 */
final class Existence {
  private Existence() {}

  /** Null when the operand is no such call. */
  static @Nullable Boolean test(Expression operand, ExpressionBinder binder) {
    if (!(operand instanceof Expression.Call syntax)
        || !syntax.name().isSimple()
        || syntax.arguments().isEmpty()) {
      return null;
    }
    Arguments call = new Arguments(binder, syntax);
    boolean ofColumn = call.function().equals("col_length") && call.size() == 2;
    if (!ofColumn && !call.function().equals("object_id")) {
      return null;
    }
    Frame frame = binder.frame();
    ObjectName name = ObjectName.parse(call.constantText(0), call.span());
    TableId id = frame.resolve(name);
    Environment.Binding binding = frame.session.environment.tables.get(id);
    if (binding != null && binding.conditional()) {
      throw new Refusal(
          Code.SERVER_STATE,
          call.span(),
          "Whether " + id + " exists depends on an earlier branch.");
    } else if (ofColumn) {
      return frame.shape(name).table().column(new Name(call.constantText(1))) != null;
    } else if (binding != null || name.isLocalTable()) {
      return binding != null && !binding.equals(Environment.Binding.DROPPED);
    }
    Catalog catalog = frame.session.catalog;
    String kind = call.size() == 2 ? call.constantText(1).strip().toUpperCase(Locale.ROOT) : "";
    boolean isTable = catalog.hasTable(id) || frame.session.find(id) != null;
    if (!isTable
        && Stream.of(Routine.Kind.values()).allMatch(each -> catalog.routine(id, each) == null)) {
      throw new Refusal(
          Code.MISSING_DDL, call.span(), "The input does not say whether " + id + " exists.");
    }
    return kind.isEmpty() || kind.equals("U") == isTable;
  }
}
