package org.proc2dbt.plan;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.proc2dbt.flow.Output;
import org.proc2dbt.plan.JobPlanner.Shape;
import org.proc2dbt.plan.Model.Layer;

/** Orders a job's models, and adds the gates and guards, so that it publishes all or nothing. */
record Publishing(JobPlanner job) {
  /** Makes every published table wait for all that may fail. */
  void order(Cuts cuts, Shape shape) {
    List<Model> marts =
        job.triage.outputs.stream()
            .filter(output -> !output.isEarlyCounter())
            .map(output -> requireNonNull(job.tables.get(output.table().id())))
            .toList();
    List<Model> first =
        new ArrayList<>(
            cuts.pieces.stream()
                .filter(piece -> piece.raises || shape != Shape.REBUILD)
                .map(job.computedBy::get)
                .toList());
    first.addAll(takeovers());
    if (shape != Shape.REBUILD) {
      holdFeedsStill();
    }
    if (shape == Shape.GATED) {
      // Whatever reads a published table is built after the gate, from the old rows that the gate
      // keeps.
      Set<Model> behind = new HashSet<>(marts);
      for (Model model : job.computedBy.values()) {
        if (!Collections.disjoint(model.parents(), behind)) {
          behind.add(model);
        }
      }
      first.removeAll(behind);
      gate(marts, lastOf(first));
      return;
    }
    first.removeAll(shape == Shape.ONE_TABLE ? marts : List.of());
    List<Model> direct = marts.stream().filter(first::contains).toList();
    direct.forEach(
        mart -> waitFor(mart, lastOf(first.stream().filter(each -> each != mart).toList())));
    List<Model> last = lastOf(first);
    marts.stream().filter(mart -> !direct.contains(mart)).forEach(mart -> waitFor(mart, last));
  }

  private static List<Model> lastOf(List<Model> models) {
    Set<Model> earlier =
        Model.withAncestors(models.stream().flatMap(model -> model.parents().stream()).toList());
    return models.stream().filter(model -> !earlier.contains(model)).toList();
  }

  private static void waitFor(Model model, List<Model> others) {
    Set<Model> already = others.isEmpty() ? Set.of() : Model.withAncestors(List.of(model));
    others.stream().filter(other -> !already.contains(other)).forEach(model.after::add);
  }

  private void gate(List<Model> marts, List<Model> computed) {
    Model gate =
        job.estate.add(
            new Model(
                job.estate.names.claim(job.folder + "__checked"),
                Layer.MARTS,
                job.folder,
                "The gate: no table of "
                    + job.folder
                    + " changes until all are computed and checked."));
    Model commit =
        job.estate.add(
            new Model(
                job.estate.names.claim(job.folder + "__committed"),
                Layer.MARTS,
                job.folder,
                "The commit: all tables of "
                    + job.folder
                    + " are published, and the next build starts from them."));
    List<Model> kept = marts.stream().filter(mart -> mart.keepsState).toList();
    gate.body = new Model.Gate(kept, commit);
    gate.after.addAll(computed);
    commit.body = new Model.Commit(gate, kept);
    commit.after.addAll(marts);
    for (Model mart : marts) {
      mart.after.add(gate);
      mart.commit = commit;
    }
    job.models.addAll(List.of(gate, commit));
  }

  /** A table that the input never fills is probably still fed by another system. */
  private List<Model> takeovers() {
    List<Model> guards = new ArrayList<>();
    for (Output output : job.triage.outputs) {
      Model mart = job.keptState.get(output.table().id());
      if (mart != null && !output.writes().fills()) {
        Model guard =
            job.work(
                job.estate.names.claim("int_" + mart.name() + "__takeover"),
                "Stops the build when "
                    + output.table().id()
                    + " changes after dbt has taken it over.");
        guard.body = new Model.Takeover(job.estate.staging.source(output.table(), Set.of()), mart);
        guards.add(guard);
      }
    }
    return guards;
  }

  /**
   * A retry repeats no model that passed, so a feed that several models read must not change under
   * them.
   */
  private void holdFeedsStill() {
    Set<Model> read = new HashSet<>();
    for (Model model : job.computedBy.values()) {
      for (Model parent : model.parents()) {
        if (parent.layer() == Layer.STAGING && !read.add(parent)) {
          parent.materialization = "table";
          parent.tags.addAll(job.tags);
        }
      }
    }
  }
}
