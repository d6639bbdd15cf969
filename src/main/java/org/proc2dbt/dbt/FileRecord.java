package org.proc2dbt.dbt;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.Map;
import java.util.TreeMap;
import org.proc2dbt.source.UsageException;

/**
 * What the last conversion wrote: each file's hash, and for each table that keeps state the model
 * that holds it. It is how a later conversion tells its own files from a person's.
 */
record FileRecord(Map<String, String> files, Map<String, String> state) {
  static final String PATH = "migration/generated.json";
  private static final int FORMAT = 1;

  static FileRecord read(Path project) throws IOException {
    FileRecord record = new FileRecord(new TreeMap<>(), new TreeMap<>());
    Path file = project.resolve(PATH);
    if (!Files.exists(file)) {
      return record;
    }
    try (JsonParser json = new JsonFactory().createParser(file.toFile())) {
      json.nextToken();
      while (json.nextToken() == JsonToken.FIELD_NAME) {
        String key = json.currentName();
        if (json.nextToken() == JsonToken.START_OBJECT) {
          while (json.nextToken() == JsonToken.FIELD_NAME) {
            (key.equals("files") ? record.files : record.state)
                .put(json.currentName(), String.valueOf(json.nextTextValue()));
          }
        } else if (key.equals("format") && json.getValueAsInt() != FORMAT) {
          throw new UsageException(
              file
                  + " has format "
                  + json.getText()
                  + ", which a later proc2dbt wrote. Use that version.");
        }
      }
    } catch (JsonProcessingException e) {
      throw new UsageException(
          file + " is damaged: " + e.getOriginalMessage() + ". Restore it from version control.");
    }
    // The record may have been edited, and must not lead us to delete anything outside the project.
    record.files.keySet().removeIf(path -> !project.resolve(path).normalize().startsWith(project));
    return record;
  }

  String text() {
    return Documents.json(Documents.map("format", FORMAT, "state", state, "files", files));
  }

  /** Git may change a file's line ends, which is no edit. */
  static String hash(String text) {
    try {
      return HexFormat.of()
          .formatHex(
              MessageDigest.getInstance("SHA-256")
                  .digest(text.replace("\r\n", "\n").getBytes(UTF_8)),
              0,
              16);
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }
}
