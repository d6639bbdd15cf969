package org.proc2dbt.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;

/** Sends requests to {@code src/test/python/warehouse.py}, of which one runs for each core. */
final class Warehouse {
  static final ObjectMapper JSON = new ObjectMapper();

  private static final Semaphore CORES =
      new Semaphore(Runtime.getRuntime().availableProcessors(), true);
  private static final BlockingQueue<Warehouse> IDLE = new LinkedBlockingQueue<>();

  private final Process process;

  private Warehouse() throws IOException {
    Path log = Files.createDirectories(Path.of("target")).resolve("warehouse.log");
    process =
        new ProcessBuilder("scripts/with-dbt", "python", "src/test/python/warehouse.py")
            .redirectError(ProcessBuilder.Redirect.appendTo(log.toFile()))
            .start();
  }

  static JsonNode ask(Map<String, Object> request) {
    CORES.acquireUninterruptibly();
    try {
      Warehouse server = IDLE.poll();
      server = server != null ? server : new Warehouse();
      Writer requests = server.process.outputWriter(UTF_8);
      requests.write(
          JSON.writer()
                  .with(com.fasterxml.jackson.core.json.JsonWriteFeature.ESCAPE_NON_ASCII)
                  .writeValueAsString(request)
              + "\n");
      requests.flush();
      String line = server.process.inputReader(UTF_8).readLine();
      assertNotNull(line, "dbt did not start: see target/warehouse.log");
      IDLE.add(server);
      JsonNode answer = JSON.readTree(line);
      assertFalse(answer.has("error"), () -> answer.get("error").asText() + "\n" + request);
      return answer;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } finally {
      CORES.release();
    }
  }
}
