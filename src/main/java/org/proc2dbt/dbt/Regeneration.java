package org.proc2dbt.dbt;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.proc2dbt.plan.Model;
import org.proc2dbt.plan.Plan;
import org.proc2dbt.source.UsageException;
import org.proc2dbt.source.Workers;

/** The changes that bring a folder up to date. It never replaces or removes what a person wrote. */
public final class Regeneration {
  private final Path project;
  private final FileRecord next;
  private final Map<String, String> toWrite = new TreeMap<>();
  private final List<String> toDelete = new ArrayList<>();
  private final List<String> conflicts = new ArrayList<>();
  private final List<String> keptEdits = new ArrayList<>();

  public Regeneration(Path folder, Map<String, String> files, Plan plan) {
    project = folder.toAbsolutePath().normalize();
    next = new FileRecord(new TreeMap<>(), new TreeMap<>());
    try {
      FileRecord last = FileRecord.read(project);
      files.forEach((path, text) -> next.files().put(path, FileRecord.hash(text)));
      compare(files, last);
      keepStateNames(plan, last);
      if (!next.equals(last)) {
        toWrite.put(FileRecord.PATH, next.text());
      }
    } catch (IOException e) {
      throw new UsageException("Cannot read " + folder, e);
    }
  }

  private void compare(Map<String, String> files, FileRecord last) throws IOException {
    boolean isNew = !Files.exists(project);
    for (Map.Entry<String, String> file : files.entrySet()) {
      String path = file.getKey();
      String onDisk = isNew ? null : hashOnDisk(path);
      String wanted = next.files().get(path);
      String recorded = last.files().get(path);
      if (onDisk == null || (onDisk.equals(recorded) && !onDisk.equals(wanted))) {
        toWrite.put(path, file.getValue());
      } else if (!onDisk.equals(wanted)) {
        (Objects.equals(recorded, wanted) ? keptEdits : conflicts).add(path);
      }
    }
    for (Map.Entry<String, String> old : last.files().entrySet()) {
      String onDisk = files.containsKey(old.getKey()) ? null : hashOnDisk(old.getKey());
      if (onDisk != null) {
        (onDisk.equals(old.getValue()) ? toDelete : keptEdits).add(old.getKey());
      }
    }
  }

  private @Nullable String hashOnDisk(String path) throws IOException {
    Path file = project.resolve(path);
    if (!Files.exists(file, LinkOption.NOFOLLOW_LINKS)) {
      return null;
    }
    return Files.isRegularFile(file, LinkOption.NOFOLLOW_LINKS)
        ? FileRecord.hash(new String(Files.readAllBytes(file), UTF_8))
        : "not a file";
  }

  /** A model's name is what ties it to its stored rows. */
  private void keepStateNames(Plan plan, FileRecord last) {
    for (Model model : plan.models()) {
      String table = String.valueOf(model.legacyRelation());
      if (model.legacyRelation() != null
          && model.alias() == null
          && (model.keepsState() || last.state().containsKey(table))) {
        String before = last.state().getOrDefault(table, model.name());
        if (model.keepsState() && !before.equals(model.name())) {
          throw new UsageException(
              "The model of "
                  + table
                  + " would be renamed from "
                  + before
                  + " to "
                  + model.name()
                  + ", and lose the rows that it keeps. Rename its table in the warehouse, and its entry under \"state\" in "
                  + FileRecord.PATH
                  + ". Nothing was changed.");
        }
        next.state().put(table, before);
      }
    }
    last.state().forEach(next.state()::putIfAbsent);
  }

  /** The paths that are missing, outdated or left over. */
  public List<String> outOfDate() {
    return Stream.of(toWrite.keySet(), toDelete, conflicts)
        .flatMap(Collection::stream)
        .sorted()
        .toList();
  }

  /** Files that a person has edited, and that stay as they are. */
  public List<String> keptEdits() {
    return keptEdits;
  }

  /**
   * The record goes last, so that after an interruption every file is still the old one or the new.
   */
  public void apply() {
    if (!conflicts.isEmpty()) {
      throw new UsageException(
          "proc2dbt did not write these files in "
              + project
              + ", or they were edited since, and it would have to replace them. Move them away, or choose another --out. Nothing was changed.\n  "
              + String.join("\n  ", conflicts));
    }
    toWrite.keySet().stream()
        .map(path -> requireNonNull(project.resolve(path).getParent()))
        .distinct()
        .forEach(folder -> attempt(folder, () -> Files.createDirectories(folder)));
    Workers.forEach(
        toWrite.keySet().stream().filter(path -> !path.equals(FileRecord.PATH)).toList(),
        this::write);
    toDelete.forEach(
        path ->
            attempt(project.resolve(path), () -> deleteWithEmptyFolders(project.resolve(path))));
    if (toWrite.containsKey(FileRecord.PATH)) {
      write(FileRecord.PATH);
    }
  }

  private void write(String path) {
    Path file = project.resolve(path);
    byte[] bytes = requireNonNull(toWrite.get(path)).getBytes(UTF_8);
    Path partial = file.resolveSibling(file.getFileName() + ".proc2dbt-new");
    attempt(
        file, () -> Files.move(Files.write(partial, bytes), file, StandardCopyOption.ATOMIC_MOVE));
  }

  private void deleteWithEmptyFolders(Path file) throws IOException {
    Files.delete(file);
    Path folder = requireNonNull(file.getParent());
    try (Stream<Path> left = Files.list(folder)) {
      if (left.findAny().isPresent() || folder.equals(project)) {
        return;
      }
    }
    deleteWithEmptyFolders(folder);
  }

  private interface FileAction {
    void run() throws IOException;
  }

  private static void attempt(Path path, FileAction action) {
    try {
      action.run();
    } catch (IOException e) {
      throw new UsageException("Cannot write " + path, e);
    }
  }
}
