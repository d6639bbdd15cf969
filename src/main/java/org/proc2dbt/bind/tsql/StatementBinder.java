package org.proc2dbt.bind.tsql;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.proc2dbt.bind.Effects;
import org.proc2dbt.bind.Op;
import org.proc2dbt.catalog.Routine;
import org.proc2dbt.source.Code;
import org.proc2dbt.source.Diagnostic;
import org.proc2dbt.source.Limits;
import org.proc2dbt.source.Origin;
import org.proc2dbt.source.Refusal;
import org.proc2dbt.source.Span;
import org.proc2dbt.sql.Column;
import org.proc2dbt.sql.Exprs;
import org.proc2dbt.sql.Select;
import org.proc2dbt.sql.Table;
import org.proc2dbt.sql.TableId;
import org.proc2dbt.sql.Variable;
import org.proc2dbt.syntax.ObjectName;
import org.proc2dbt.syntax.Statement;
import org.proc2dbt.syntax.TableSource;
import org.proc2dbt.syntax.Walk;

/** Binds a routine's statements in order. One that is refused spoils only what it may write. */
final class StatementBinder {
  /** Options under which statements do not run, or stop early. Their harmless value is given. */
  private static final Map<String, String> DISRUPTIVE_OPTIONS =
      Map.of(
          "rowcount",
          "0",
          "noexec",
          "off",
          "fmtonly",
          "off",
          "parseonly",
          "off",
          "implicit_transactions",
          "off",
          "numeric_roundabort",
          "off",
          "ansi_defaults",
          "?");

  final Frame frame;
  private final Session session;

  /** Comments on statements that leave no trace in a model go to the next one that does. */
  private List<String> pendingComments = List.of();

  /** The two statements before the one being bound. */
  @Nullable Statement previous;

  @Nullable Statement beforePrevious;

  StatementBinder(Frame frame) {
    this.frame = frame;
    this.session = frame.session;
  }

  List<Op> bind(@Nullable Statement statement) {
    List<Op> ops = new ArrayList<>();
    if (statement != null) {
      bind(statement, ops);
    }
    return ops;
  }

  private void bind(Statement statement, List<Op> ops) {
    if (!session.isReachable()) {
      return;
    } else if (++session.statements > Limits.INLINED_STATEMENTS) {
      Diagnostic cause =
          new Diagnostic(
              Code.TOO_LARGE,
              statement.span(),
              "With its calls inlined, the entry has more than "
                  + Limits.INLINED_STATEMENTS
                  + " statements.");
      session.stop(cause);
      return;
    }
    Origin origin = statement.origin().after(pendingComments);
    boolean leavesTrace =
        statement instanceof Statement.Change
            || statement instanceof Statement.Select
            || statement instanceof Statement.Execute
            || statement instanceof Statement.ExecuteText
            || statement instanceof Statement.Alter
            || (!Writes.variables(statement).isEmpty()
                && !Walk.find(statement, TableSource.class).isEmpty());
    pendingComments =
        leavesTrace
            ? List.of()
            : origin.comments().size() > 6 ? statement.origin().comments() : origin.comments();
    if (statement instanceof Statement.Block block) {
      block.statements().forEach(each -> bind(each, ops));
      return;
    }
    Statement last = previous;
    List<Op> outerPrelude = session.prelude;
    session.prelude = ops;
    try {
      ops.addAll(
          new ControlFlow(this).handles(statement)
              ? new ControlFlow(this).bind(statement, origin)
              : simple(statement, leavesTrace ? origin : origin.withoutComments()));
    } catch (Refusal refusal) {
      ops.add(refuse(statement, refusal.causes(), origin));
    } finally {
      session.prelude = outerPrelude;
      boolean readiesFetch =
          statement instanceof Statement.Declare && last instanceof Statement.CursorAction;
      if (readiesFetch) {
        previous = last;
      } else if (!(statement instanceof Statement.Print)) {
        beforePrevious = last;
        previous = statement;
      }
    }
  }

  private List<Op> simple(Statement statement, Origin origin) {
    Set<TableId> written = session.logs.isEmpty() ? Set.of() : Writes.tables(statement, frame);
    if (!written.isEmpty()
        && written.stream().anyMatch(session.logs::contains)
        && !changesData(statement)) {
      TableId log = written.stream().filter(session.logs::contains).findFirst().orElseThrow();
      session.note(
          Code.LEFT_OUT, origin.span(), "This write to the log table " + log + " is left out.");
      Effects effects = assigned(statement, frame);
      written.stream().filter(TableId::isLocal).forEach(effects::add);
      return List.of(
          frame.refuse(
              List.of(new Diagnostic(Code.READS_LOG, origin.span(), "This writes " + log + ".")),
              effects,
              origin));
    }
    TableStatements tables = new TableStatements(frame);
    if (statement instanceof Statement.InsertExecute it) {
      return insertExecute(it, origin);
    } else if (statement instanceof Statement.Change it) {
      return new ChangeBinder(frame, origin).bind(it);
    } else if (statement instanceof Statement.Select it) {
      ObjectName into = Writes.madeBySelect(it);
      if (into != null) {
        return tables.selectInto(into, it.query(), origin);
      } else if (!Writes.assignments(it).isEmpty()) {
        return new Assignments(frame).select(it, origin);
      }
      return session.inHandler
          ? List.of()
          : tables.resultSet(new QueryBinder(frame).bind(it.query(), Scope.EMPTY), origin);
    } else if (statement instanceof Statement.Execute it) {
      return new Calls(session).call(frame, it, origin);
    } else if (statement instanceof Statement.ExecuteText it) {
      return new DynamicSql(frame, origin).execute(it);
    } else if (Loops.handles(statement)) {
      return new Loops(this).bindPart(statement, origin);
    } else if (statement instanceof Statement.SetVariable it) {
      return counted(
          List.of(new Assignments(frame).set(it.variable(), it.value(), origin)), 1, origin);
    } else if (statement instanceof Statement.Declare it) {
      List<Op> ops = new Assignments(frame).declare(it, origin);
      return it.value() == null ? ops : counted(ops, 1, origin);
    }
    return counted(withoutRows(statement, origin, tables), 0, origin);
  }

  /** A statement whose own target is data stays, even when its OUTPUT goes to a log. */
  private boolean changesData(Statement statement) {
    return statement instanceof Statement.Change change
        && !(Writes.target(change, frame) instanceof TableSource.Named named
            && session.logs.contains(frame.resolve(named.name())));
  }

  private List<Op> withoutRows(Statement statement, Origin origin, TableStatements tables) {
    Span span = origin.span();
    if (statement instanceof Statement.CreateTable it) {
      return tables.create(it, origin);
    } else if (statement instanceof Statement.DropTable it) {
      return tables.drop(it, origin);
    } else if (statement instanceof Statement.Truncate it) {
      return tables.truncate(it, origin);
    } else if (statement instanceof Statement.Alter it) {
      return tables.alter(it, origin);
    } else if (statement instanceof Statement.Transaction it) {
      return Transactions.bind(it, frame);
    } else if (statement instanceof Statement.SetOption it) {
      setOption(it);
    } else if (statement instanceof Statement.Use it) {
      frame.place = session.catalog.using(it.database(), frame.place);
    } else if (statement instanceof Statement.LoadFile) {
      throw new Refusal(Code.OUTSIDE_INPUT, span, "This loads a file.");
    } else if (statement instanceof Statement.Routine
        || statement instanceof Statement.CreateSynonym) {
      if (requireNonNull(session.stack.peek()).kind() != Routine.Kind.SCRIPT
          || statement instanceof Statement.Routine) {
        throw new Refusal(
            Code.UNSUPPORTED_STATEMENT,
            span,
            "This defines a view, routine or synonym while the procedure runs.");
      }

    } else if (statement instanceof Statement.Goto) {
      throw new Refusal(Code.UNSUPPORTED_STATEMENT, span, "GOTO is not supported.");
    } else if (statement instanceof Statement.Other it) {
      if (!ServerObjects.isHarmless(it)) {
        throw new Refusal(
            Code.UNSUPPORTED_STATEMENT,
            span,
            it.words().stream()
                    .limit(3)
                    .takeWhile(word -> word.matches("[a-z]+"))
                    .collect(Collectors.joining(" "))
                    .toUpperCase(Locale.ROOT)
                + " is not supported.");
      }
      session.note(Code.LEFT_OUT, span, "This statement changes no rows, and is left out.");
    }
    return List.of();
  }

  private void setOption(Statement.SetOption statement) {
    String option = statement.option();
    boolean otherLanguage =
        option.equals("language") && !Set.of("us_english", "english").contains(statement.value());
    if (otherLanguage
        || !DISRUPTIVE_OPTIONS.getOrDefault(option, statement.value()).equals(statement.value())) {
      throw new Refusal(
          Code.SESSION_OPTION,
          statement.span(),
          "SET "
              + (option + " " + statement.value()).toUpperCase(Locale.ROOT)
              + " changes the statements after it.");
    }
    // Inside a procedure, ANSI_NULLS keeps the value that it had when the procedure was created.
    if (!option.equals("ansi_nulls")
        || requireNonNull(session.stack.peek()).kind() == Routine.Kind.SCRIPT) {
      session.environment.options.put(option, statement.value());
    }
  }

  private List<Op> insertExecute(Statement.InsertExecute statement, Origin origin) {
    Shape shape =
        ChangeBinder.writable(
            frame, frame.resolve(statement.head().target()), "insert", origin.span());
    if (frame.resultSink != null || !statement.head().outputs().isEmpty()) {
      throw new Refusal(
          Code.INVALID_SQL, origin.span(), "INSERT ... EXEC cannot be nested, or have OUTPUT.");
    }
    // The rows arrive only once the call has ended, so it never sees its own.
    Rows rows = new Rows(frame, shape, origin.span());
    List<Column> columns = rows.columns(statement.columns()).stream().map(Column::orNull).toList();
    Table buffer =
        Table.plain(TableId.local(shape.table().name(), session.nextInstance()), columns);
    frame.sinkTable = buffer.id();
    frame.resultSink =
        (query, at) ->
            List.of(
                new Op.Insert(
                    buffer,
                    SetOperations.converted(
                        query,
                        columns.stream().map(Column::name).toList(),
                        at.span(),
                        (index, value) ->
                            Conversion.toColumn(frame, value, columns.get(index), at.span())),
                    null,
                    at));
    List<Op> ops = new ArrayList<>(List.of(new Op.Reset(buffer, origin.withoutComments())));
    try {
      ops.addAll(bind(statement.call()));
    } finally {
      frame.resultSink = null;
      frame.sinkTable = null;
    }
    Select received = Select.all(buffer);
    ops.add(
        new Op.Insert(shape.table(), rows.ofQuery(received, statement.columns()), null, origin));
    return ops;
  }

  /** Most statements set the row count, but it is only followed where some code reads it. */
  List<Op> counted(List<Op> ops, int rows, Origin origin) {
    return frame.countsRows
        ? Stream.concat(
                ops.stream(),
                Stream.of(new Op.SetVariable(Variable.ROW_COUNT, Exprs.number(rows), origin)))
            .toList()
        : ops;
  }

  Op refuse(Statement statement, List<Diagnostic> causes, Origin origin) {
    Effects effects = assigned(statement, frame);
    Writes.tables(statement, frame).stream()
        .filter(table -> !session.logs.contains(table))
        .forEach(effects::add);
    if (Writes.returnsRows(statement) && !session.inHandler) {
      effects.add(
          frame.sinkTable != null ? frame.sinkTable : new TableStatements(frame).nextResultSet());
    }
    if (Writes.defined(statement) != null) {
      effects
          .tables()
          .forEach(
              table ->
                  session.environment.tables.put(
                      table, new Environment.Binding(null, causes, false)));
    }
    boolean unknown =
        statement instanceof Statement.Execute
            || statement instanceof Statement.ExecuteText
            || statement instanceof Statement.InsertExecute
            || statement instanceof Statement.Other
            || statement instanceof Statement.Goto
            || statement instanceof Statement.SetOption
            || statement instanceof Statement.Raise
            || statement instanceof Statement.Routine
            || statement instanceof Statement.LoopExit;
    if (statement instanceof Statement.Execute || statement instanceof Statement.ExecuteText) {
      session.environment.forgetAll();
    }
    return frame.refuse(causes, unknown ? Effects.unknown().add(effects) : effects, origin);
  }

  /** The variables that a statement sets. */
  static Effects assigned(Statement statement, Frame frame) {
    Effects effects = new Effects().add(Variable.ROW_COUNT);
    if (statement instanceof Statement.Change || statement instanceof Statement.Select) {
      effects.add(Variable.LAST_KEY);
    }
    Writes.variables(statement).stream()
        .map(frame.variables::get)
        .filter(Objects::nonNull)
        .forEach(effects::add);
    return effects;
  }
}
