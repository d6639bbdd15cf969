package org.proc2dbt.syntax;

import java.util.List;
import org.proc2dbt.source.SourceFile;

/** The statements of all of a file's batches, in order. */
public record ParsedFile(SourceFile file, List<Statement> statements) {}
