package org.proc2dbt.report;

import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.proc2dbt.catalog.Routine;
import org.proc2dbt.dbt.Vars;
import org.proc2dbt.plan.Model;
import org.proc2dbt.plan.Outcome;
import org.proc2dbt.plan.Outcome.Status;
import org.proc2dbt.plan.Plan;
import org.proc2dbt.source.Code;
import org.proc2dbt.source.Diagnostic;
import org.proc2dbt.source.Span;

/** The text that a conversion ends with. */
public final class Summary {
  private static final int MOST_ERRORS = 10;
  private static final int LONGEST_EXCERPT = 120;

  private Summary() {}

  /** The first errors, each with its source line. Empty when nothing needs a person. */
  public static String errors(Plan plan) {
    // What holds up others comes first.
    List<Diagnostic> errors =
        Stream.concat(
                plan.diagnostics().stream(),
                plan.outcomes().stream()
                    .filter(Outcome::needsPerson)
                    .flatMap(outcome -> outcome.diagnostics().stream()))
            .filter(Diagnostic::isError)
            .distinct()
            .sorted(
                Comparator.comparing((Diagnostic each) -> each.code() == Code.UPSTREAM_REFUSED)
                    .thenComparing(
                        each ->
                            each.code() != Code.SYNTAX_ERROR
                                && each.code() != Code.UNREADABLE_FILE))
            .toList();
    String shown =
        errors.stream().limit(MOST_ERRORS).map(Summary::error).collect(Collectors.joining());
    return shown
        + (errors.size() > MOST_ERRORS
            ? "... and " + (errors.size() - MOST_ERRORS) + " more in " + JsonReport.PATH + "\n\n"
            : "");
  }

  private static String error(Diagnostic error) {
    Span span = error.span();
    String line = span.sourceLine();
    int start = Math.min(line.length(), Math.max(0, span.column() - LONGEST_EXCERPT / 2));
    String shown =
        printable(line.substring(start, Math.min(line.length(), start + LONGEST_EXCERPT)));
    String excerpt =
        line.isBlank()
            ? ""
            : "  "
                + shown
                + "\n  "
                + " ".repeat(Math.min(shown.length(), span.column() - 1 - start))
                + "^\n";
    return printable(
            span.place() + ":" + span.column() + ": " + error.code().id() + ": " + error.message())
        + "\n"
        + excerpt
        + "  "
        + error.code().remedy()
        + "\n\n";
  }

  /** Source text must not steer the terminal. */
  private static String printable(String text) {
    return text.replaceAll("\\p{Cc}", " ");
  }

  public static String result(Plan plan, Path out) {
    StringBuilder text = new StringBuilder();
    for (Routine.Kind kind :
        List.of(Routine.Kind.PROCEDURE, Routine.Kind.SCRIPT, Routine.Kind.VIEW)) {
      Map<Status, Long> counts =
          plan.outcomes().stream()
              .filter(each -> each.routine().kind() == kind && each.selected())
              .collect(Collectors.groupingBy(Outcome::status, TreeMap::new, Collectors.counting()));
      if (!counts.isEmpty()) {
        text.append(kind.name().charAt(0))
            .append(kind.name().substring(1).toLowerCase(Locale.ROOT))
            .append("s: ");
        text.append(
                counts.entrySet().stream()
                    .map(each -> each.getValue() + " " + each.getKey().id().replace('_', ' '))
                    .collect(Collectors.joining(", ")))
            .append('\n');
      }
    }
    List<String> open =
        Stream.concat(
                plan.outcomes().stream()
                    .filter(Outcome::needsPerson)
                    .map(each -> each.routine().id().toString()),
                plan.diagnostics().stream()
                    .filter(Diagnostic::isError)
                    .map(each -> each.span().file().path()))
            .distinct()
            .toList();
    if (!open.isEmpty()) {
      text.append("Needs a person: ")
          .append(printable(String.join(", ", open.subList(0, Math.min(5, open.size())))))
          .append(open.size() > 5 ? " and " + (open.size() - 5) + " more" : "")
          .append('\n');
    }
    long enabled = plan.models().stream().filter(Model::isEnabled).count();
    long disabled = plan.models().size() - enabled;
    text.append("Models: ")
        .append(enabled)
        .append(disabled > 0 ? ", and " + disabled + " disabled" : "")
        .append(". Report: ")
        .append(out.resolve(JsonReport.PATH))
        .append('\n');
    String folder =
        out.toString().matches("[\\w./\\\\:-]+")
            ? out.toString()
            : "'" + out.toString().replace("'", "'\\''") + "'";
    return text
        + (enabled == 0 ? "" : "Next: cd " + folder + " && " + Vars.buildCommand(plan) + "\n");
  }
}
