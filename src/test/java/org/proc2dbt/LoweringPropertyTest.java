package org.proc2dbt;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.proc2dbt.testing.Migration;
import org.proc2dbt.testing.RandomProcedure;

/**
 * Random procedures leave the rows that their plain statements do, run after run. For a longer
 * round: {@code mvn test -Dtest=LoweringPropertyTest -Drounds=40 -Dseed=7}.
 */
class LoweringPropertyTest {
  private static final int PROCEDURES = 15;

  static IntStream rounds() {
    return IntStream.range(0, Integer.getInteger("rounds", 2));
  }

  @ParameterizedTest
  @MethodSource("rounds")
  void modelsAgreeWithPlainStatements(int round, @TempDir Path folder) {
    long seed = Long.getLong("seed", 1) * 1_000_003 + (long) round * PROCEDURES;
    List<RandomProcedure> procedures =
        IntStream.range(0, PROCEDURES)
            .mapToObj(at -> new RandomProcedure("p" + at, new Random(seed + at).nextLong()))
            .toList();
    Migration migration =
        new Migration(folder)
            .source(procedures.stream().map(RandomProcedure::source).collect(Collectors.joining()));
    Migration.Result result = migration.convert();
    assertEquals(0, result.exit(), result.err());
    Set<String> written =
        migration.declared("models").stream()
            .map(model -> model.at("/config/meta/legacy_relation").asText())
            .collect(Collectors.toSet());
    for (int run = 0; run < 3; run++) {
      boolean first = run == 0;
      migration.sql(
          procedures.stream()
              .map(each -> each.data(first) + each.reference() + "use main;")
              .collect(Collectors.joining()));
      migration.build();
      for (int at = 0; at < PROCEDURES; at++) {
        for (String table : List.of(".t", ".u")) {
          List<String> actual =
              written.contains("p" + at + table)
                  ? migration.rows("p" + at + table)
                  : migration.sql("from p" + at + table);
          assertEquals(
              migration.sql("from p" + at + "_expected" + table),
              actual,
              "run " + run + " of\n" + procedures.get(at).source());
        }
      }
    }
  }
}
