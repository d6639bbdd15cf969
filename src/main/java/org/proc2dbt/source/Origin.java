package org.proc2dbt.source;

import java.util.List;
import java.util.stream.Stream;

/** Where a statement stands, and what its author wrote about it. */
public record Origin(Span span, List<String> comments) {
  public static Origin at(Span span) {
    return new Origin(span, List.of());
  }

  public Origin after(List<String> earlierComments) {
    return earlierComments.isEmpty()
        ? this
        : new Origin(span, Stream.concat(earlierComments.stream(), comments.stream()).toList());
  }

  public Origin withoutComments() {
    return at(span);
  }
}
