package org.proc2dbt.bind.tsql;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.proc2dbt.source.Code;
import org.proc2dbt.source.Refusal;
import org.proc2dbt.sql.Expr;
import org.proc2dbt.sql.Exprs;
import org.proc2dbt.sql.Fn;
import org.proc2dbt.sql.Query;
import org.proc2dbt.sql.Select;
import org.proc2dbt.sql.TextKeys;
import org.proc2dbt.sql.Type;
import org.proc2dbt.syntax.Expression;
import org.proc2dbt.syntax.TableSource;

/** Functions that stand in a FROM clause. */
record TableFunctions(ExpressionBinder binder) {
  Query bind(TableSource.TableFunction syntax) {
    Arguments call =
        new Arguments(
            binder,
            new Expression.Call(
                syntax.name(), syntax.arguments(), false, List.of(), false, null, syntax.span()));
    String name = syntax.name().isSimple() ? call.function() : "";
    if (name.equals("string_split") && call.size() == 2) {
      return split(call);
    } else if (name.equals("generate_series") && (call.size() == 2 || call.size() == 3)) {
      return series(call);
    } else if (name.equals("openquery") || name.equals("openrowset")) {
      throw new Refusal(
          Code.OUTSIDE_INPUT,
          syntax.span(),
          name.toUpperCase(Locale.ROOT) + " reads from outside the database.");
    }
    throw new Refusal(
        Code.UNSUPPORTED_FUNCTION,
        syntax.span(),
        "The table function " + syntax.name() + " is not supported.");
  }

  private static Query split(Arguments call) {
    Expr text = call.text(0);
    String separator = Exprs.textIn(call.text(1));
    if (separator != null && TextKeys.hasLetters(separator)) {
      throw call.unsupported("is not supported with a letter as the separator");
    }
    return Select.of(
        "value",
        Exprs.call(Fn.SPLIT, text.type().varying(text.type().size()), text, call.text(1)),
        null);
  }

  private static Query series(Arguments call) {
    List<Expr> values = new ArrayList<>(call.values());
    Type type = Types.common(values);
    if (!type.isWhole()) {
      throw call.unsupported("is supported on whole numbers alone");
    }
    if (values.size() == 2) {
      values.add(
          Exprs.choose(
              Exprs.test(Fn.GREATER, values.get(0), values.get(1)),
              Exprs.number(-1),
              Exprs.number(1)));
    }
    return Select.of("value", Exprs.call(Fn.SERIES, type, values), null);
  }
}
