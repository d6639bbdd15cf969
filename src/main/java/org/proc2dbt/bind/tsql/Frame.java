package org.proc2dbt.bind.tsql;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;
import org.proc2dbt.bind.Effects;
import org.proc2dbt.bind.Op;
import org.proc2dbt.catalog.Place;
import org.proc2dbt.source.Code;
import org.proc2dbt.source.Diagnostic;
import org.proc2dbt.source.Name;
import org.proc2dbt.source.Origin;
import org.proc2dbt.source.Refusal;
import org.proc2dbt.source.Span;
import org.proc2dbt.sql.Expr;
import org.proc2dbt.sql.Exprs;
import org.proc2dbt.sql.Query;
import org.proc2dbt.sql.TableId;
import org.proc2dbt.sql.Type;
import org.proc2dbt.sql.Variable;
import org.proc2dbt.syntax.ObjectName;
import org.proc2dbt.syntax.TypeName;

/**
 * One call of a routine: its variables, its temporary tables, and the place where its names
 * resolve.
 */
final class Frame {
  private static final Name GLOBAL_TEMPORARY_SCHEMA = new Name("tempdb");

  final Session session;
  final Map<Name, Variable> variables = new HashMap<>();

  /** What holds at each RETURN so far. */
  final List<Environment> exits = new ArrayList<>();

  Place place;

  /** The parameters of an inline table function, which stand for its caller's expressions. */
  final Map<Variable, Expr> arguments = new HashMap<>();

  /** Each declared cursor, by name. */
  final Map<Name, Loops.Cursor> cursors = new HashMap<>();

  /** What holds at each CONTINUE or BREAK of the innermost loop so far. Null outside any loop. */
  @Nullable List<Environment> roundEnds;

  /** Whether this routine has dynamic SQL. */
  boolean runsText;

  /** Takes the value of RETURN. */
  @Nullable Variable result;

  /** Takes the result sets, inside INSERT ... EXEC. */
  @Nullable BiFunction<Query, Origin, List<Op>> resultSink;

  @Nullable TableId sinkTable;

  /** Whether this routine or a caller reads the row count, which most statements must then set. */
  boolean countsRows;

  private final @Nullable Frame caller;
  private final int instance;

  Frame(Session session, Place place, @Nullable Frame caller) {
    this.session = session;
    this.place = place;
    this.caller = caller;
    this.instance = session.nextInstance();
    if (caller != null) {
      resultSink = caller.resultSink;
      sinkTable = caller.sinkTable;
      countsRows = caller.countsRows;
    }
  }

  Variable declare(Name name, Type type) {
    return variables.computeIfAbsent(
        name, declared -> new Variable(new Name(name.text().replaceFirst("^@", "")), type));
  }

  Variable variable(Name name, Span use) {
    Variable variable = variables.get(name);
    if (variable == null) {
      throw new Refusal(Code.INVALID_SQL, use, name + " is not declared as a scalar variable.");
    }
    return variable;
  }

  /** The variable's value where that is known here, so that branches and dynamic SQL can fold. */
  Expr read(Variable variable) {
    Expr known =
        arguments.containsKey(variable)
            ? arguments.get(variable)
            : session.environment.constants.get(variable);
    return known != null ? known : new Expr.VariableRef(variable);
  }

  Op assign(Variable variable, Expr value, Origin origin) {
    Environment environment = session.environment;
    Expr formula = runsText && variable.type().isText() ? environment.spelledOut(value) : null;
    forget(variable);
    if (Exprs.bare(value) instanceof Expr.Literal literal) {
      environment.constants.put(variable, new Expr.Literal(literal.value(), variable.type()));
    }
    if (formula != null) {
      environment.describe(variable, formula);
    }
    return new Op.SetVariable(variable, value, origin);
  }

  void forget(Variable variable) {
    session.environment.forget(variable);
  }

  Op.Refused refuse(List<Diagnostic> causes, Effects effects, Origin origin) {
    effects.variables().forEach(this::forget);
    return new Op.Refused(causes, effects, origin);
  }

  /** The table that a CREATE of this name makes. */
  TableId newTable(ObjectName name) {
    if (name.last().text().startsWith("##")) {
      return TableId.permanent(
          null, GLOBAL_TEMPORARY_SCHEMA, new Name(name.last().text().substring(2)));
    }
    return name.isLocalTable()
        ? TableId.local(name.last(), instance)
        : session.catalog.declared(name, place);
  }

  /** A procedure sees its callers' temporary tables, but not their table variables. */
  TableId resolve(ObjectName name) {
    if (!name.isLocalTable()) {
      return session.catalog.resolve(name, place);
    }
    for (Frame frame = this;
        frame != null && name.last().text().startsWith("#");
        frame = frame.caller) {
      TableId id = frame.newTable(name);
      if (!session
          .environment
          .tables
          .getOrDefault(id, Environment.Binding.DROPPED)
          .equals(Environment.Binding.DROPPED)) {
        return id;
      }
    }
    return newTable(name);
  }

  Shape shape(ObjectName name) {
    return session.shape(resolve(name), name.span());
  }

  /** The value of a SET option, in lower case. */
  String option(String name, String byDefault, Span use) {
    String value =
        place
            .options()
            .getOrDefault(name, session.environment.options.getOrDefault(name, byDefault));
    if (value.equals(Environment.UNKNOWN) || value.startsWith("@")) {
      throw new Refusal(
          Code.SESSION_OPTION,
          use,
          "The value of "
              + name.toUpperCase(Locale.ROOT)
              + " is not known here until the procedure runs.");
    }
    return value;
  }

  /** Refuses what would mean something else with this option off. */
  void requireOn(String option, Span use) {
    if (option(option, "on", use).equals("off")) {
      throw new Refusal(
          Code.SESSION_OPTION,
          use,
          "This runs under SET " + option.toUpperCase(Locale.ROOT) + " OFF.");
    }
  }

  Type.Collation defaultCollation() {
    return session.binder.estate.binaryCollation()
        ? Type.Collation.EXACT
        : Type.Collation.CASE_BLIND;
  }

  Type type(TypeName name, int defaultLength) {
    Type type = Types.named(name, defaultLength, session.catalog);
    return type.isText() ? type.withCollation(defaultCollation()) : type;
  }
}
