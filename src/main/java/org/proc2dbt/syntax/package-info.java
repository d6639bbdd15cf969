/** The immutable syntax tree: what the author wrote, before any name or type is resolved. */
@NullMarked
package org.proc2dbt.syntax;

import org.jspecify.annotations.NullMarked;
