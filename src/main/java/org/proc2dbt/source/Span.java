package org.proc2dbt.source;

/** A stretch of a file, from {@code start} up to but not including {@code end}. */
public record Span(SourceFile file, int start, int end) implements Comparable<Span> {
  public static Span startOf(SourceFile file) {
    return new Span(file, 0, 0);
  }

  public int line() {
    return file.lineAt(start);
  }

  public int lastLine() {
    return file.lineAt(Math.max(start, end - 1));
  }

  public int column() {
    return start - file.startOfLine(line()) + 1;
  }

  public String text() {
    return file.text().substring(start, end);
  }

  /** The whole line on which the span starts, fit to be shown. */
  public String sourceLine() {
    return Secrets.hide(file.text().substring(file.startOfLine(line()), file.endOfLine(line())));
  }

  public Span through(Span last) {
    return new Span(file, start, last.end);
  }

  /** As in {@code etl/load.sql:12}. */
  public String place() {
    return file.path() + ":" + line();
  }

  @Override
  public int compareTo(Span other) {
    int byFile = file.path().compareTo(other.file.path());
    return byFile != 0 ? byFile : Integer.compare(start, other.start);
  }
}
