package org.proc2dbt.bind.tsql;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.proc2dbt.bind.Op;
import org.proc2dbt.catalog.Routine;
import org.proc2dbt.parse.tsql.TSqlReader;
import org.proc2dbt.source.Code;
import org.proc2dbt.source.Limits;
import org.proc2dbt.source.Name;
import org.proc2dbt.source.Origin;
import org.proc2dbt.source.Refusal;
import org.proc2dbt.source.SourceFile;
import org.proc2dbt.sql.Expr;
import org.proc2dbt.sql.Exprs;
import org.proc2dbt.sql.Fn;
import org.proc2dbt.sql.Trees;
import org.proc2dbt.sql.Type;
import org.proc2dbt.sql.Variable;
import org.proc2dbt.syntax.Expression;
import org.proc2dbt.syntax.Statement;

/**
 * Binds dynamic SQL as the statements that its text can be. A value that is spliced in becomes a
 * variable, and a spliced name becomes a choice between the tables that it can name.
 */
final class DynamicSql {
  private static final int MOST_TABLES = 12;

  private final Frame caller;
  private final Session session;
  private final Origin origin;
  private List<Statement.Parameter> parameters = List.of();
  private List<Statement.Argument> arguments = List.of();
  private int variants;

  DynamicSql(Frame caller, Origin origin) {
    this.caller = caller;
    this.session = caller.session;
    this.origin = origin;
  }

  List<Op> execute(Statement.ExecuteText statement) {
    if (statement.remote()) {
      throw new Refusal(Code.OUTSIDE_INPUT, origin.span(), "This runs on another server.");
    }
    return bind(textOf(statement.text()));
  }

  /** sp_executesql. */
  List<Op> execute(Statement.Execute call) {
    List<Statement.Argument> given = call.arguments();
    if (given.isEmpty() || call.status() != null) {
      throw refusal("This call of sp_executesql has no statement, or its status is read.");
    }
    if (given.size() > 1) {
      String declared =
          Exprs.textIn(new ExpressionBinder(caller, Scope.EMPTY).text(given.get(1).value()));
      if (declared == null
          || !(parse("CREATE PROCEDURE p " + declared + "\nAS RETURN").get(0)
              instanceof Statement.Procedure header)) {
        throw refusal("The parameters of sp_executesql are not a constant list.");
      }
      parameters = header.parameters();
      arguments = given.subList(2, given.size());
    }
    return bind(textOf(given.get(0).value()));
  }

  private SqlText textOf(Expression syntax) {
    Expr text = new ExpressionBinder(caller, Scope.EMPTY).text(syntax);
    return SqlText.of(List.of(session.environment.spelledOut(text)));
  }

  private List<Op> bind(SqlText text) {
    Environment before = session.environment.copy();
    try {
      return variants(text);
    } catch (Refusal refusal) {
      session.environment = before;
      throw refusal;
    }
  }

  private List<Op> variants(SqlText text) {
    SqlText.Choice choice = text.choice();
    if (++variants > Limits.DYNAMIC_VARIANTS * 2) {
      throw refusal(
          "The text can be more than " + Limits.DYNAMIC_VARIANTS + " different statements.");
    } else if (choice != null) {
      return either(
          choice.condition(), () -> variants(choice.then()), () -> variants(choice.otherwise()));
    }
    // Null text runs nothing.
    List<Expr> known =
        text.holes().stream()
            .filter(Expr::nullable)
            .map(
                hole ->
                    Exprs.test(Fn.IS_NOT_NULL, requireNonNullElse(SqlText.numberIn(hole), hole)))
            .distinct()
            .toList();
    return either(Exprs.and(known), () -> named(text), List::of);
  }

  private List<Op> named(SqlText text) {
    SqlText.NameHole hole = text.nameHole();
    if (hole == null) {
      return run(text);
    }
    Pattern name =
        Pattern.compile(
            Pattern.quote(hole.before()) + "(\\w+)" + Pattern.quote(hole.after()),
            Pattern.CASE_INSENSITIVE | Pattern.UNICODE_CHARACTER_CLASS);
    List<String> values =
        session.catalog.tables().stream()
            .map(table -> name.matcher(table.id().name().text()))
            .filter(Matcher::matches)
            .map(found -> found.group(1).toLowerCase(Locale.ROOT))
            .distinct()
            .sorted()
            .toList();
    if ((hole.before() + hole.after()).isEmpty()
        || values.isEmpty()
        || values.size() > MOST_TABLES) {
      throw refusal(
          text.leadingUpTo(hole).isEmpty()
              ? "The text of the statement is only known at run time."
              : "What follows `"
                  + text.leadingUpTo(hole)
                  + "` is only known at run time, and is neither a value nor the name of one of a few known tables.");
    }
    return oneOf(text, text.pieces().get(hole.index()), values, hole);
  }

  private List<Op> oneOf(SqlText text, Expr value, List<String> candidates, SqlText.NameHole hole) {
    if (candidates.isEmpty()) {
      session.raises.add(session.environment.copy());
      session.environment.reachable = false;
      return List.of(
          new Op.Raise(
              "the input defines no table "
                  + hole.before()
                  + "..."
                  + hole.after()
                  + " for this value ("
                  + origin.span().place()
                  + ")",
              origin));
    } else if (++variants > Limits.DYNAMIC_VARIANTS * 2) {
      throw refusal(
          "The text can be more than " + Limits.DYNAMIC_VARIANTS + " different statements.");
    }
    Expr chosen =
        new Comparisons(caller, origin.span())
            .compare(Fn.EQUAL, value, Exprs.text(candidates.get(0)));
    return either(
        chosen,
        () -> named(text.naming(value, candidates.get(0))),
        () -> oneOf(text, value, candidates.subList(1, candidates.size()), hole));
  }

  private List<Op> either(Expr condition, Supplier<List<Op>> then, Supplier<List<Op>> otherwise) {
    return ControlFlow.either(caller, condition, then, otherwise, origin.withoutComments());
  }

  /**
   * The text is a batch of its own: it sees the caller's temporary tables, and none of its
   * variables.
   */
  private List<Op> run(SqlText text) {
    if (session.stack.size() >= Limits.CALL_DEPTH) {
      throw refusal("Dynamic SQL is nested more than " + Limits.CALL_DEPTH + " levels deep.");
    }
    Frame frame =
        new Frame(session, caller.place.inSchema(session.catalog.home().schema()), caller);
    List<Op> ops = new ArrayList<>();
    Map<Expr, String> names = new HashMap<>();
    List<Statement> statements =
        parse(
            text.withVariables(
                (hole, inString) ->
                    names.computeIfAbsent(
                        hole, each -> declare(frame, each, inString, names.size(), ops))));
    Calls calls = new Calls(session);
    Map<Variable, Variable> outputs =
        calls.pass(caller, frame, parameters, arguments, origin.withoutComments(), ops);
    if (!statements.isEmpty()) {
      Routine routine = requireNonNull(session.stack.peek());
      Origin whole =
          new Origin(
              statements.get(0).span().through(statements.get(statements.size() - 1).span()),
              origin.comments());
      ops.add(
          new Op.Call(
              routine.id(),
              calls.body(frame, routine, new Statement.Block(statements, whole)),
              origin));
    }
    ops.addAll(Calls.passBack(caller, frame, outputs, origin));
    return ops;
  }

  /** A quote in a spliced value would end its string, unless the author has doubled it. */
  private String declare(Frame frame, Expr hole, boolean inString, int count, List<Op> ops) {
    boolean doubled =
        hole instanceof Expr.Call call
            && call.fn() == Fn.REPLACE
            && "'".equals(Exprs.textIn(call.argument(1)))
            && "''".equals(Exprs.textIn(call.argument(2)));
    Expr value = doubled ? hole.children().get(0) : hole;
    if (inString
        && !doubled
        && Trees.any(
            value,
            each ->
                each.type().isText()
                    && each.children().isEmpty()
                    && !(each instanceof Expr.Literal))) {
      Op raise =
          new Op.Raise(
              "a value with a quote in it is spliced into dynamic SQL ("
                  + origin.span().place()
                  + ")",
              origin.withoutComments());
      ops.add(
          new Op.If(
              Exprs.test(Fn.LIKE, value, Exprs.text("%'%")),
              List.of(raise),
              List.of(),
              origin.withoutComments()));
    }
    Name name = new Name("@spliced_value" + "_".repeat(count));
    // A number is read as a literal would be: an int, unless it is too large.
    Variable variable =
        frame.declare(
            name,
            inString
                ? Type.varchar(value.type().size())
                : Types.common(value.type(), Type.INTEGER));
    ops.add(
        frame.assign(variable, Exprs.retyped(value, variable.type()), origin.withoutComments()));
    return name.text();
  }

  private List<Statement> parse(String sql) {
    List<Statement> statements =
        TSqlReader.read(SourceFile.embedded(sql, origin.span())).statements();
    for (Statement statement : statements) {
      if (statement instanceof Statement.Unparsed unparsed) {
        throw refusal(
            "The text does not parse, or splices a value in where no variable can stand. "
                + unparsed.error().message());
      }
    }
    return statements;
  }

  private Refusal refusal(String why) {
    return new Refusal(Code.DYNAMIC_SQL, origin.span(), why);
  }
}
