package org.proc2dbt.source;

/** One finding about one place in the input. */
public record Diagnostic(Code code, Span span, String message) implements Comparable<Diagnostic> {
  public Diagnostic {
    message = Secrets.hide(message);
  }

  public boolean isError() {
    return code.severity() == Code.Severity.ERROR;
  }

  @Override
  public int compareTo(Diagnostic other) {
    int order = span.compareTo(other.span);
    order = order != 0 ? order : code.compareTo(other.code);
    return order != 0 ? order : message.compareTo(other.message);
  }
}
