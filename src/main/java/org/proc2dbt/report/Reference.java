package org.proc2dbt.report;

import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.proc2dbt.source.Code;
import org.proc2dbt.source.UsageException;

/** The catalogue of diagnostics, for {@code explain} and for the docs. */
public final class Reference {
  private Reference() {}

  /** One code; or all of them, for the empty text. */
  public static String explain(String id) {
    List<Code> codes =
        Stream.of(Code.values()).filter(code -> id.isEmpty() || code.id().equals(id)).toList();
    if (codes.isEmpty()) {
      throw new UsageException(
          "There is no code "
              + id
              + "."
              + UsageException.suggestion(id, Stream.of(Code.values()).map(Code::id).toList()));
    }
    return codes.stream()
        .map(
            code ->
                code.id()
                    + " ("
                    + code.severity().id()
                    + ")\n  "
                    + code.meaning()
                    + "\n"
                    + (code.remedy().isEmpty() ? "" : "  " + code.remedy() + "\n"))
        .collect(Collectors.joining());
  }
}
