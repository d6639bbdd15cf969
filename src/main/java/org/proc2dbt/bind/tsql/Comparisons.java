package org.proc2dbt.bind.tsql;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.proc2dbt.source.Code;
import org.proc2dbt.source.Refusal;
import org.proc2dbt.source.Span;
import org.proc2dbt.sql.Expr;
import org.proc2dbt.sql.Exprs;
import org.proc2dbt.sql.Fn;
import org.proc2dbt.sql.SortKey;
import org.proc2dbt.sql.TextKeys;
import org.proc2dbt.sql.Type;
import org.proc2dbt.sql.Type.Collation;
import org.proc2dbt.sql.Type.Kind;

/** Brings compared values to one type, and spells out the collation where they are text. */
record Comparisons(Frame frame, Span span) {
  private static final Map<String, Fn> OPERATORS =
      Map.of(
          "=",
          Fn.EQUAL,
          "<>",
          Fn.NOT_EQUAL,
          "<",
          Fn.LESS,
          "<=",
          Fn.LESS_OR_EQUAL,
          ">",
          Fn.GREATER,
          ">=",
          Fn.GREATER_OR_EQUAL,
          "distinct",
          Fn.DIFFERENT);

  static @Nullable Fn operator(String spelling) {
    return OPERATORS.get(spelling);
  }

  Expr compare(Fn fn, Expr left, Expr right) {
    boolean isEquality = fn == Fn.EQUAL || fn == Fn.NOT_EQUAL;
    if (isEquality && (isNullOrVariable(left) || isNullOrVariable(right))) {
      frame.requireOn("ansi_nulls", span);
    }
    List<Expr> keys = keys(List.of(left, right), isOrdering(fn));
    for (int side = 0; side < 2 && isEquality; side++) {
      if (keys.get(side) instanceof Expr.Literal literal
          && literal.value() instanceof Boolean truth
          && keys.get(1 - side).type().is(Kind.BOOLEAN)) {
        return truth == (fn == Fn.EQUAL) ? keys.get(1 - side) : Exprs.not(keys.get(1 - side));
      }
    }
    return Exprs.call(fn, Type.BOOLEAN, keys);
  }

  static boolean isOrdering(Fn fn) {
    return fn.isComparison() && fn != Fn.EQUAL && fn != Fn.NOT_EQUAL;
  }

  private static boolean isNullOrVariable(Expr value) {
    return Exprs.isNull(value) || value instanceof Expr.VariableRef;
  }

  Expr in(Expr operand, List<Expr> values) {
    List<Expr> all = Stream.concat(Stream.of(operand), values.stream()).toList();
    if (values.size() == 1 || !comparesAlike(all)) {
      return Exprs.or(values.stream().map(value -> compare(Fn.EQUAL, operand, value)).toList());
    }
    return Exprs.call(Fn.IN, Type.BOOLEAN, keys(all, false));
  }

  Expr between(Expr operand, Expr low, Expr high) {
    List<Expr> all = List.of(operand, low, high);
    return comparesAlike(all)
        ? Exprs.call(Fn.BETWEEN, Type.BOOLEAN, keys(all, true))
        : Exprs.and(
            compare(Fn.GREATER_OR_EQUAL, operand, low), compare(Fn.LESS_OR_EQUAL, operand, high));
  }

  /** Text meets text as text, even when another value in the list is a number. */
  private static boolean comparesAlike(List<Expr> values) {
    return !values.get(0).type().isText()
        || Types.common(values).isText()
        || values.stream().skip(1).noneMatch(value -> value.type().isText());
  }

  /** Values that a warehouse compares as SQL Server compares the given ones. */
  List<Expr> keys(List<Expr> values, boolean ordering) {
    if (values.stream().anyMatch(value -> value.type().isUnknown())) {
      return new Unknowns(frame, span).keys(values, ordering);
    }
    Type type = Types.common(values);
    if (type.is(Kind.OPAQUE) || (ordering && type.is(Kind.UUID))) {
      throw new Refusal(
          Code.UNSUPPORTED_CONVERSION,
          span,
          type.is(Kind.UUID)
              ? "SQL Server orders uniqueidentifier values in a way of its own."
              : "Values of this type can only be copied, not compared.");
    } else if (type.isText()) {
      return textKeys(
          values.stream()
              .map(value -> value.type().isText() ? value : as(value, type.varying(type.size())))
              .toList(),
          type,
          ordering);
    }
    boolean flags =
        values.stream().anyMatch(value -> value.type().is(Kind.BOOLEAN))
            && values.stream().allMatch(Comparisons::isFlag);
    Type wanted = flags ? Type.BOOLEAN : type;
    return values.stream()
        .map(value -> comparesAsIs(value.type(), wanted) ? value : as(value, wanted))
        .toList();
  }

  private static boolean isFlag(Expr value) {
    return value.type().is(Kind.BOOLEAN) || Exprs.isNumber(value, 0) || Exprs.isNumber(value, 1);
  }

  private static boolean comparesAsIs(Type type, Type wanted) {
    return (type.isNumber() && wanted.isNumber() && !wanted.is(Kind.REAL))
        || (type.is(Kind.DATE) && wanted.isMoment())
        || (type.isTemporal() && type.kind() == wanted.kind());
  }

  private static List<Expr> textKeys(List<Expr> values, Type type, boolean ordering) {
    if (ordering) {
      return Exprs.map(values, value -> TextKeys.sorting(value, type));
    }
    Collation collation = type.collation();
    List<String> constants = values.stream().map(Exprs::textIn).filter(Objects::nonNull).toList();
    if (collation == Collation.CASE_BLIND && constants.size() == values.size() - 1) {
      // Against constants, case is folded only if it can matter and the author has not done so.
      boolean alreadyUpper =
          values.stream().anyMatch(value -> Exprs.isCall(Exprs.bare(value), Fn.UPPER))
              && constants.stream().allMatch(text -> text.equals(text.toUpperCase(Locale.ROOT)));
      if (alreadyUpper || constants.stream().noneMatch(TextKeys::hasLetters)) {
        return Exprs.map(values, value -> TextKeys.unpadded(value, collation));
      }
    }
    return Exprs.map(values, value -> TextKeys.of(value, collation));
  }

  /** Nulls come first in rising order. */
  SortKey sortKey(Expr value, boolean descending) {
    // Any order of fresh identifiers is as good as SQL Server's.
    Expr key = Exprs.isCall(value, Fn.NEW_UUID) ? value : keys(List.of(value), true).get(0);
    return new SortKey(key, descending, !descending);
  }

  /** The keys by which GROUP BY, DISTINCT and PARTITION BY tell values apart. */
  List<Expr> groupKeys(List<Expr> values) {
    Unknowns.refuseByPosition(values.stream().map(Expr::type), span);
    return Exprs.map(values, TextKeys::of);
  }

  private Expr as(Expr value, Type type) {
    return Conversion.operand(frame, value, type, span);
  }
}
