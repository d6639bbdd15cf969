package org.proc2dbt.source;

import static java.util.Objects.requireNonNullElse;

/** A stretch of a file, from {@code start} up to but not including {@code end}. */
public record Span(SourceFile file, int start, int end) implements Comparable<Span> {
  public static Span startOf(SourceFile file) {
    return new Span(file, 0, 0);
  }

  /** The place that users can look up. */
  public Span inFile() {
    return requireNonNullElse(file.anchor, this);
  }

  public int line() {
    return inFile().file.lineAt(inFile().start);
  }

  public int column() {
    return inFile().start - inFile().file.startOfLine(line()) + 1;
  }

  public String text() {
    return file.text().substring(start, end);
  }

  /** The whole line on which the span starts, fit to be shown. */
  public String sourceLine() {
    return Secrets.hide(inFile().file.line(line()).text());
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
    int order = byFile != 0 ? byFile : Integer.compare(inFile().start, other.inFile().start);
    return order != 0 ? order : Integer.compare(start, other.start);
  }
}
