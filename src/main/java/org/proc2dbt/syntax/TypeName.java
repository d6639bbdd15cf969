package org.proc2dbt.syntax;

import java.util.List;

/** A data type as written. A size of {@link #MAX} stands for the keyword. */
public record TypeName(ObjectName name, List<Integer> sizes) {
  public static final int MAX = -1;
}
