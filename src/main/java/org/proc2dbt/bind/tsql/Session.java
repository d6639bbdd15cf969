package org.proc2dbt.bind.tsql;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.proc2dbt.bind.Op;
import org.proc2dbt.catalog.Catalog;
import org.proc2dbt.catalog.Routine;
import org.proc2dbt.source.Code;
import org.proc2dbt.source.Diagnostic;
import org.proc2dbt.source.Limits;
import org.proc2dbt.source.Refusal;
import org.proc2dbt.source.Span;
import org.proc2dbt.sql.TableId;

/** The state of binding one entry: what a connection holds while the procedure runs. */
final class Session {
  final TSqlBinder binder;
  final Catalog catalog;
  final Set<TableId> dataTables;
  final Set<Diagnostic> notes = new TreeSet<>();

  /** The tables with no DDL, and where each is first used. */
  final Map<TableId, Span> open = new TreeMap<>();

  /** Those, and the tables that only a SELECT INTO defines. */
  final Set<TableId> undefined = new HashSet<>();

  final Set<Routine> called = new LinkedHashSet<>();

  /** The routines being bound, innermost first. */
  final Deque<Routine> stack = new ArrayDeque<>();

  Environment environment = new Environment();
  Set<TableId> logs = Set.of();

  /** The entry, under whose name result sets are published. */
  @Nullable TableId entry;

  /** What holds at each THROW or RAISERROR of the innermost TRY so far. */
  List<Environment> raises = new ArrayList<>();

  /**
   * Takes what must run before the statement being bound. Null where there is none, as in a view.
   */
  @Nullable List<Op> prelude;

  boolean inHandler;
  int resultSets;
  int statements;

  private int instances;
  @Nullable Diagnostic stoppedBy;

  Session(TSqlBinder binder, Set<TableId> dataTables) {
    this.binder = binder;
    this.catalog = binder.catalog;
    this.dataTables = dataTables;
  }

  /** A frame for a view or a function, which sees no temporary table. */
  Frame frame(Routine routine, Span use) {
    if (stack.contains(routine) || stack.size() >= Limits.CALL_DEPTH) {
      throw new Refusal(
          Code.UNSUPPORTED_STATEMENT,
          use,
          routine.id()
              + " refers to itself, or lies more than "
              + Limits.CALL_DEPTH
              + " levels deep.");
    }
    return new Frame(this, routine.place(), null);
  }

  <T> T within(Routine routine, Supplier<T> work) {
    stack.push(routine);
    try {
      return work.get();
    } finally {
      stack.pop();
    }
  }

  int nextInstance() {
    return ++instances;
  }

  void note(Code code, Span span, String message) {
    notes.add(new Diagnostic(code, span, message));
  }

  /** The table as it stands now, or null when there is none of that name. */
  @Nullable Shape find(TableId id) {
    Environment.Binding binding = environment.tables.get(id);
    if (binding == null) {
      return id.isLocal() ? null : binder.table(id);
    } else if (!binding.causes().isEmpty()) {
      throw new Refusal(binding.causes());
    }
    return binding.shape();
  }

  Shape shape(TableId id, Span use) {
    Diagnostic doubt = catalog.doubtAbout(id, use);
    if (doubt != null) {
      throw new Refusal(List.of(doubt));
    }
    if (!id.isLocal() && !catalog.hasTable(id)) {
      undefined.add(id);
    }
    Shape shape = find(id);
    if (shape != null) {
      return shape;
    } else if (environment.tables.containsKey(id)) {
      throw new Refusal(Code.INVALID_SQL, use, id + " has been dropped by now.");
    } else if (id.isLocal()) {
      throw new Refusal(
          Code.MISSING_DDL,
          use,
          id + " is not created here. Convert the procedure that creates it and calls this one.");
    }
    open.putIfAbsent(id, use);
    return binder.openTables.shape(id, catalog.home(), use);
  }

  void define(Shape shape) {
    environment.tables.put(shape.id(), new Environment.Binding(shape, List.of(), false));
  }

  /** Binds nothing further, in any routine or branch. */
  void stop(Diagnostic cause) {
    stoppedBy = cause;
  }

  boolean isReachable() {
    return environment.reachable && stoppedBy == null;
  }
}
