package org.proc2dbt.bind.tsql;

import static java.util.Objects.requireNonNull;

import java.math.BigDecimal;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.proc2dbt.source.Code;
import org.proc2dbt.source.Name;
import org.proc2dbt.source.Refusal;
import org.proc2dbt.source.Span;
import org.proc2dbt.sql.Column;
import org.proc2dbt.sql.Expr;
import org.proc2dbt.sql.Expr.Subquery;
import org.proc2dbt.sql.Exprs;
import org.proc2dbt.sql.Fn;
import org.proc2dbt.sql.Query;
import org.proc2dbt.sql.Select;
import org.proc2dbt.sql.SortKey;
import org.proc2dbt.sql.Trees;
import org.proc2dbt.sql.Type;
import org.proc2dbt.sql.Variable;
import org.proc2dbt.syntax.Expression;
import org.proc2dbt.syntax.ObjectName;
import org.proc2dbt.syntax.QuerySyntax;
import org.proc2dbt.syntax.Walk;

/** Binds the values and conditions at one place in a statement. */
record ExpressionBinder(Frame frame, Scope scope) {
  private static final Pattern SQLCMD_VARIABLE = Pattern.compile("\\$\\([A-Za-z_]\\w*\\)");

  Expr condition(@Nullable Expression syntax) {
    if (syntax == null) {
      return Exprs.TRUE;
    }
    Expr condition = bind(syntax);
    if (!condition.type().is(Type.Kind.BOOLEAN)) {
      throw new Refusal(Code.INVALID_SQL, syntax.span(), "A condition is expected here.");
    }
    return condition;
  }

  Expr as(Expression syntax, Type type) {
    return Conversion.operand(frame, bind(syntax), type, syntax.span());
  }

  /** Any value as text, as the string functions take it. */
  Expr text(Expression syntax) {
    Expr value = bind(syntax);
    if (value.type().isUnknown()) {
      return Unknowns.asText(new Unknowns(frame, syntax.span()).hinted(value, Type.TEXT), false);
    }
    return value.type().isText()
        ? value
        : Exprs.bare(Conversion.operand(frame, value, Type.varchar(64), syntax.span()));
  }

  List<Expr> all(List<Expression> syntax) {
    return syntax.stream().map(this::bind).toList();
  }

  List<SortKey> order(List<Expression.SortKey> keys) {
    return keys.stream()
        .filter(key -> !isConstantSubquery(key.value()))
        .map(
            key ->
                new Comparisons(frame, key.value().span())
                    .sortKey(bind(key.value()), key.descending()))
        .toList();
  }

  /** {@code ORDER BY (SELECT NULL)} asks for no order. */
  private static boolean isConstantSubquery(Expression value) {
    return value instanceof Expression.Subquery subquery
        && subquery.query() instanceof QuerySyntax.Select select
        && select.from() == null
        && Walk.find(select, Expression.Reference.class).isEmpty();
  }

  Expr bind(Expression syntax) {
    Expr value = bound(syntax, syntax.span());
    boolean exact =
        value.type().isText()
            && frame.defaultCollation() == Type.Collation.EXACT
            && !(syntax instanceof Expression.Collate);
    return exact ? Exprs.retyped(value, value.type().withCollation(Type.Collation.EXACT)) : value;
  }

  private Expr bound(Expression syntax, Span span) {
    if (syntax instanceof Expression.Reference it) {
      return reference(it.name());
    } else if (syntax instanceof Expression.Literal it) {
      refuseSqlcmd(it.isString() ? it.text() : "", span);
      return Literals.bind(it);
    } else if (syntax instanceof Expression.Binary it) {
      return binary(it);
    } else if (syntax instanceof Expression.Call it) {
      return Functions.call(new Arguments(this, it));
    } else if (syntax instanceof Expression.Variable it) {
      return variable(it.name(), span);
    } else if (syntax instanceof Expression.Unary it) {
      return it.operator().equals("not")
          ? Exprs.not(condition(it.operand()))
          : new Arithmetic(frame, span).unary(it.operator(), bind(it.operand()));
    } else if (syntax instanceof Expression.Case it) {
      return choice(it);
    } else if (syntax instanceof Expression.Cast it) {
      return cast(it);
    } else if (syntax instanceof Expression.Collate it) {
      Expr text = text(it.operand());
      return Exprs.retyped(
          text,
          text.type().withCollation(Types.collation(it.collation(), frame.defaultCollation())));
    } else if (syntax instanceof Expression.Subquery it) {
      return subquery(it.query());
    } else if (syntax instanceof Expression.NextValue it) {
      return new Expr.NextKey(Counters.sequence(frame, it.sequence()), order(it.order()));
    }
    return predicate(syntax, span);
  }

  private Expr predicate(Expression syntax, Span span) {
    Comparisons comparisons = new Comparisons(frame, span);
    if (syntax instanceof Expression.IsNull it) {
      Boolean exists = Existence.test(it.operand(), this);
      return exists != null ? Exprs.truth(!exists) : Exprs.test(Fn.IS_NULL, bind(it.operand()));
    } else if (syntax instanceof Expression.Between it) {
      List<Expr> values = compared(List.of(it.operand(), it.low(), it.high()));
      return comparisons.between(values.get(0), values.get(1), values.get(2));
    } else if (syntax instanceof Expression.InList it) {
      if (it.values().size() == 1 && it.values().get(0) instanceof Expression.Subquery list) {
        return quantified(new Expression.Quantified(it.operand(), "=", false, list.query(), span));
      }
      List<Expr> values =
          compared(Stream.concat(Stream.of(it.operand()), it.values().stream()).toList());
      return comparisons.in(values.get(0), values.subList(1, values.size()));
    } else if (syntax instanceof Expression.Like it) {
      List<Expr> values =
          collated(
              List.of(it.operand(), it.pattern()), List.of(text(it.operand()), text(it.pattern())));
      return new LikePattern(values.get(0), values.get(1), span)
          .test(values.get(0), values.get(1), it.escape() == null ? null : text(it.escape()));
    } else if (syntax instanceof Expression.Exists it) {
      Boolean defined = Existence.inCatalog(it.query(), this);
      return defined != null
          ? Exprs.truth(defined)
          : new SetOperations(frame).exists(it.query(), scope);
    } else if (syntax instanceof Expression.Quantified it) {
      return quantified(it);
    } else if (syntax instanceof Expression.Method it
        && it.target() instanceof Expression.Subquery query
        && query.query() instanceof QuerySyntax.Serialized xml) {
      return new Concatenations(this).xmlValue(xml, it);
    } else if (syntax instanceof Expression.Method it) {
      throw new Refusal(
          Code.UNSUPPORTED_FUNCTION, span, "The method " + it.name() + " is not supported.");
    } else if (syntax instanceof Expression.Other it) {
      throw new Refusal(Code.UNSUPPORTED_QUERY, span, it.description() + " is not supported.");
    }
    throw new Refusal(Code.INVALID_SQL, span, "DEFAULT and IDENTITY cannot stand here.");
  }

  private Expr reference(ObjectName name) {
    refuseSqlcmd(name.last().text(), name.span());
    // CURRENT_TIMESTAMP and its kin are calls without brackets, unless they are quoted.
    boolean isCall =
        name.isSimple()
            && Functions.needsNoBrackets(name.last())
            && name.span().text().equals(name.last().text());
    return isCall
        ? bind(Expression.Call.of(name.last().text(), List.of(), name.span()))
        : scope.column(name, frame.session);
  }

  private static void refuseSqlcmd(String text, Span span) {
    Matcher variable = text.contains("$(") ? SQLCMD_VARIABLE.matcher(text) : null;
    if (variable != null && variable.find()) {
      throw new Refusal(Code.SQLCMD_VARIABLE, span, variable.group() + " has no value.");
    }
  }

  private Expr variable(Name name, Span span) {
    return switch (name.folded()) {
      case "@@rowcount" -> new Expr.VariableRef(Variable.ROW_COUNT);
      case "@@identity" -> new Expr.VariableRef(Variable.LAST_KEY);
      // An error of the engine's own fails the build, so only the author's can be seen.
      case "@@error" -> frame.session.inHandler ? Exprs.number(50_000) : Exprs.number(0);
      case "@@trancount" -> Exprs.number(Transactions.depth(frame, span));
      case "@@datefirst" -> Exprs.number(DateFunctions.firstDayOfWeek(frame, span));
      case "$action" -> scope.column(new ObjectName(List.of(name), span), frame.session);
      default -> {
        if (name.text().startsWith("@@") && !frame.variables.containsKey(name)) {
          throw new Refusal(Code.SERVER_STATE, span, name + " describes the server.");
        }
        yield frame.read(frame.variable(name, span));
      }
    };
  }

  private Expr binary(Expression.Binary syntax) {
    String operator = syntax.operator();
    if (operator.equals("and") || operator.equals("or")) {
      Deque<Expression> operands = new ArrayDeque<>();
      Expression rest = syntax;
      while (rest instanceof Expression.Binary chain && chain.operator().equals(operator)) {
        operands.addFirst(chain.right());
        rest = chain.left();
      }
      operands.addFirst(rest);
      return Exprs.call(
          operator.equals("and") ? Fn.AND : Fn.OR,
          Type.BOOLEAN,
          operands.stream().map(this::condition).toList());
    }
    Fn comparison = Comparisons.operator(operator);
    if (comparison == null) {
      return new Arithmetic(frame, syntax.span())
          .binary(operator, bind(syntax.left()), bind(syntax.right()));
    }
    List<Expr> values = compared(List.of(syntax.left(), syntax.right()));
    return new Comparisons(frame, syntax.span()).compare(comparison, values.get(0), values.get(1));
  }

  private List<Expr> compared(List<Expression> syntax) {
    return collated(syntax, all(syntax));
  }

  /** A COLLATE on one operand decides for all. */
  static List<Expr> collated(List<Expression> syntax, List<Expr> values) {
    for (int at = 0; at < syntax.size(); at++) {
      if (syntax.get(at) instanceof Expression.Collate) {
        Type.Collation collation = values.get(at).type().collation();
        return Exprs.map(
            values,
            value -> {
              Expr text = value.type().isUnknown() ? Unknowns.asText(value, true) : value;
              return text.type().isText()
                  ? Exprs.retyped(text, text.type().withCollation(collation))
                  : text;
            });
      }
    }
    return values;
  }

  private Expr choice(Expression.Case syntax) {
    Expr operand = syntax.operand() == null ? null : bind(syntax.operand());
    List<Expr> conditions = new ArrayList<>();
    List<Expr> results = new ArrayList<>();
    for (Expression.Arm arm : syntax.arms()) {
      conditions.add(
          operand == null
              ? condition(arm.when())
              : new Comparisons(frame, arm.when().span())
                  .compare(Fn.EQUAL, operand, bind(arm.when())));
      results.add(bind(arm.then()));
    }
    results.add(syntax.otherwise() == null ? Exprs.nullOf(Type.NULL) : bind(syntax.otherwise()));
    return choice(conditions, results, syntax.span());
  }

  /** There is one more result than there are conditions. */
  Expr choice(List<Expr> conditions, List<Expr> results, Span span) {
    List<Expr> alike = alike(results, span);
    List<Expr.When> arms =
        IntStream.range(0, conditions.size())
            .mapToObj(at -> new Expr.When(conditions.get(at), alike.get(at)))
            .toList();
    return Exprs.choose(arms, alike.get(conditions.size()), alike.get(0).type());
  }

  /** The values in their common type. */
  List<Expr> alike(List<Expr> values, Span span) {
    Type type = new Unknowns(frame, span).meet(values);
    return Exprs.map(values, value -> Conversion.operand(frame, value, type, span));
  }

  private Expr cast(Expression.Cast syntax) {
    BigDecimal style =
        syntax.style() == null ? null : Exprs.numberIn(as(syntax.style(), Type.INTEGER));
    if (syntax.style() != null && style == null) {
      throw new Refusal(
          Code.UNSUPPORTED_CONVERSION, syntax.span(), "The style of CONVERT must be a constant.");
    }
    Conversion.Use use = syntax.lenient() ? Conversion.Use.TRY_CAST : Conversion.Use.CAST;
    Expr operand = bind(syntax.operand());
    Type type = frame.type(syntax.type(), Types.CAST_LENGTH);
    // Only the style of a date read from text is needed to read it, and the ISO ones read as usual.
    boolean styleMatters =
        style != null
            && !(operand instanceof Expr.Literal
                && operand.type().isText()
                && (!type.isTemporal()
                    || Set.of(20, 21, 23, 102, 111, 112, 120, 121, 126)
                        .contains(style.intValue())));
    return new Conversion(
            frame, use, syntax.span(), style != null && styleMatters ? style.intValue() : null, "")
        .apply(operand, type);
  }

  private Expr subquery(QuerySyntax syntax) {
    if (syntax instanceof QuerySyntax.Serialized it) {
      return new Concatenations(this).xmlPath(it);
    }
    Boolean defined = Existence.isCount(syntax) ? Existence.inCatalog(syntax, this) : null;
    if (defined != null) {
      return Exprs.number(defined ? 1 : 0);
    }
    Query query = oneColumn(syntax);
    boolean isBareValue =
        query instanceof Select select
            && select.from() == null
            && select.isPlain()
            && Exprs.isTrue(select.where());
    return isBareValue ? ((Select) query).values().get(0) : Subquery.value(query);
  }

  private Query oneColumn(QuerySyntax syntax) {
    Query query = new QueryBinder(frame).bind(syntax, scope);
    Unknowns.refuseByPosition(query.columns().stream().map(Column::type), syntax.span());
    if (query.columns().size() != 1) {
      throw new Refusal(Code.INVALID_SQL, syntax.span(), "This subquery must return one column.");
    }
    return query;
  }

  private Expr quantified(Expression.Quantified syntax) {
    Fn comparison = requireNonNull(Comparisons.operator(syntax.operator()));
    Select list = Select.open(oneColumn(syntax.query()), "listed");
    Query.Item item = list.items().get(0);
    List<Expr> values =
        collated(List.of(syntax.operand()), List.of(bind(syntax.operand()), item.value()));
    Type unknown = values.get(0).type();
    if (unknown.isUnknown() && values.get(1).type().isText()) {
      // The list takes the column's type. A warehouse does not convert it by itself.

      values =
          List.of(
              values.get(0),
              unknown.openTable() != null
                  ? Exprs.call(Fn.STORED_AS, unknown, values.get(1))
                  : Exprs.call(Fn.AS_TYPE_OF, unknown, values.get(1), values.get(0)));
    }
    List<Expr> keys =
        new Comparisons(frame, syntax.span()).keys(values, Comparisons.isOrdering(comparison));
    if (Trees.any(keys.get(0), each -> Exprs.isCall(each, Fn.AS_TYPE_OF))
        && !Trees.any(values.get(0), each -> Exprs.isCall(each, Fn.AS_TYPE_OF))) {
      throw new Unknowns(frame, syntax.span()).dependsOnDdl("This comparison", item.value());
    }
    // Duplicates make no difference to the test.
    Select keyed = list.withItems(List.of(item.with(keys.get(1)))).picking(Select.Picking.ALL);
    return new Subquery(
        syntax.all() ? Subquery.Kind.ALL : Subquery.Kind.ANY, keyed, keys.get(0), comparison);
  }
}
