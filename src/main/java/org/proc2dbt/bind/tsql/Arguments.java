package org.proc2dbt.bind.tsql;

import java.math.BigDecimal;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import org.proc2dbt.source.Code;
import org.proc2dbt.source.Refusal;
import org.proc2dbt.source.Span;
import org.proc2dbt.sql.Expr;
import org.proc2dbt.sql.Exprs;
import org.proc2dbt.sql.Type;
import org.proc2dbt.syntax.Expression;

/** The arguments of one call, bound on demand as the type that the function wants. */
record Arguments(ExpressionBinder binder, Expression.Call call) {
  Frame frame() {
    return binder.frame();
  }

  Span span() {
    return call.span();
  }

  String function() {
    return call.name().last().folded();
  }

  int size() {
    return call.arguments().size();
  }

  Expression syntax(int index) {
    return call.arguments().get(index);
  }

  Expr value(int index) {
    return binder.bind(syntax(index));
  }

  List<Expr> values() {
    return binder.all(call.arguments());
  }

  Expr text(int index) {
    return binder.text(syntax(index));
  }

  /** All arguments up to {@code count} as text, under one collation. */
  List<Expr> texts(int count) {
    return ExpressionBinder.collated(
        call.arguments().subList(0, count),
        IntStream.range(0, count).mapToObj(this::text).toList());
  }

  Expr whole(int index) {
    Expr value = value(index);
    return value.type().isWhole() ? value : convert(value, Type.INTEGER);
  }

  /** Text and bits count as float here, as they do for SQL Server's mathematical functions. */
  Expr number(int index) {
    Expr value = value(index);
    if (value.type().isUnknown()) {
      return unknowns().hinted(value, Unknowns.ANY_NUMBER);
    }
    return value.type().isNumber()
        ? value
        : convert(value, value.type().is(Type.Kind.NULL) ? Type.INTEGER : Type.DOUBLE);
  }

  Expr floating(int index) {
    return convert(value(index), Type.DOUBLE);
  }

  /** A number is a DATETIME; text is read as the given type. */
  Expr moment(int index, Type ifText) {
    Expr value = value(index);
    return value.type().isTemporal()
        ? value
        : convert(
            value,
            value.type().isUnknown()
                ? Type.TIMESTAMP
                : value.type().isText() ? ifText : Type.DATETIME);
  }

  String constantText(int index) {
    String text = Exprs.textIn(text(index));
    if (text == null) {
      throw unsupported("needs a constant as argument " + (index + 1));
    }
    return text;
  }

  int constantWhole(int index) {
    BigDecimal number = Exprs.numberIn(whole(index));
    if (number == null) {
      throw unsupported("needs a constant as argument " + (index + 1));
    }
    return number.intValue();
  }

  Expr convert(Expr value, Type type) {
    return Conversion.operand(frame(), value, type, span());
  }

  Unknowns unknowns() {
    return new Unknowns(frame(), span());
  }

  Comparisons comparisons() {
    return new Comparisons(frame(), span());
  }

  Refusal unsupported(String why) {
    return new Refusal(
        Code.UNSUPPORTED_FUNCTION, span(), function().toUpperCase(Locale.ROOT) + " " + why + ".");
  }
}
